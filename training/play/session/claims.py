"""Why a stone was claimed."""

from collections.abc import Sequence
from typing import NamedTuple

from schotten_env.core.formations import Formation, best_completion, formation
from schotten_env.rendering.scene import Scene


class Claim(NamedTuple):
    player: int
    stone: int  # from 0
    blind: bool
    cards: tuple[str, ...]
    formation: Formation
    rival_cards: tuple[str, ...]
    rival_best: Formation | None  # what the other side is, or at best could become; None if it cannot be completed

    @classmethod
    def of(cls, scene: Scene, index: int) -> "Claim":
        """The claim on a stone that the last move took. Like any proof, it needs only what lies open."""
        stone = scene.stones[index]
        assert stone.owner is not None
        cards, rival_cards, blind = stone.sides[stone.owner], stone.sides[1 - stone.owner], "BLIND" in stone.modes
        rival_best = best_completion(rival_cards, stone.size, blind, scene.unplayed_clan_cards())
        return cls(stone.owner, index, blind, cards, formation(cards, blind), rival_cards, rival_best)

    def explain(self, names: Sequence[str]) -> str:
        """Both formations, or the proof, in a sentence or two."""
        opening = f"{names[self.player]} claimed stone {self.stone + 1}" + ", where only totals count" * self.blind
        opening += f": {' '.join(self.cards)} ({_words(self.formation)})"
        rival, tied = " ".join(self.rival_cards) or "the empty side", self.formation == self.rival_best
        if self.rival_best is None:
            return f"{opening} is safe, as too few cards are left to complete {rival}."
        if len(self.rival_cards) < len(self.cards):
            verdict = ", and a tie goes to the side complete first" if tied else ""
            limit = f"the best that {rival} can become is {_words(self.rival_best)}{verdict}"
            return f"{opening} cannot be beaten. With the cards not yet played, {limit}."
        if tied:
            return f"{opening} ties with {rival} ({_words(self.rival_best)}), and was complete first."
        return f"{opening} beats {rival} ({_words(self.rival_best)})."


def _words(made: Formation) -> str:
    return f"{made.kind.replace('_', ' ')} {made.total}"

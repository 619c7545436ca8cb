"""What the rules alone say of two moves: the stones that they decide, and the formations that they leave possible."""

import collections
from collections.abc import Sequence
from typing import TypedDict

from schotten_env.core.formations import KIND_NAMES, Formation, best_completion, completions, formation
from schotten_env.core.notation import CARD_NAMES
from schotten_env.engine.cards import CLAN_CARDS, CLAN_DECK
from schotten_env.engine.state import STONES
from schotten_env.game import Game
from schotten_env.rendering.scene import CLAN_BACK, scene_of

_EXAMPLES = 3


class Prospect(TypedDict):
    """A kind of formation that a side can still become."""

    kind: str
    total: int  # the highest
    ways: int  # how many sets of cards would make it
    examples: list[tuple[str, ...]]  # a few of those, with most cards from the hand first
    held: list[str]  # the cards of the first that are in the hand


class Side(TypedDict):
    cards: list[str]
    prospects: list[Prospect]  # best first. An empty side is given none
    is_complete: bool


class Reason(TypedDict):
    stone: int  # from 0
    effect: str | None  # of the better move, and not of the other: "claims", "saves", "leaves" or "gives up"
    proof: list[str]  # cards that are gone, any of which would have kept the stone open. Any that it moved is first
    better: list[Side]  # the mover's side and the other's, after each move
    played: list[Side]


def reasons(game: Game, better: Sequence[str], played: Sequence[str]) -> list[Reason]:
    """For each stone on which the two moves differ, those with an effect first. A ruse comes with its choice.

    It uses only what the mover sees, and counts on no tactic card that is still to be played.
    """
    one, other, found = _After(game, better), _After(game, played), []
    for stone in range(STONES):
        effect = _effect(one.due[stone], other.due[stone], game.to_move)
        if effect or one.scene.stones[stone] != other.scene.stones[stone]:
            proof = (other if one.due[stone] is None else one).proof(stone) if effect else []
            found.append(
                Reason(stone=stone, effect=effect, proof=proof, better=one.sides(stone), played=other.sides(stone))
            )
    return sorted(found, key=lambda reason: reason["effect"] is None)


def _effect(after_better: int | None, after_played: int | None, mover: int) -> str | None:
    if after_better == after_played:
        return None
    if after_better is not None:
        return "claims" if after_better == mover else "gives up"
    return "leaves" if after_played == mover else "saves"


def _prospect(ways: dict[tuple[str, ...], Formation], hand: Sequence[str]) -> Prospect:
    best, examples = max(ways.values()), sorted(ways, key=lambda way: len({*way}.difference(hand)))[:_EXAMPLES]
    held = [card for card in examples[0] if card in hand]
    return Prospect(kind=best.kind, total=best.total, ways=len(ways), examples=examples, held=held)


class _After:
    """The table after a move, as its player could foresee it."""

    def __init__(self, game: Game, moves: Sequence[str]) -> None:
        self._mover, self._before, after = game.to_move, scene_of(game, game.to_move), game.round_alone()
        for move in moves:
            after.play(move)
        self.scene = scene = scene_of(after, mover := self._mover)
        self.due = [stone.owner for stone in scene.stones]  # who holds each stone, or whose it is proved to be
        for player in range(2):
            for stone in after.claimable(player):
                self.due[stone] = player
        # The mover knows the cards that they buried. With one deck left, the turns even tell who draws each.
        state, deck = game.get_state()[0], self._before.clan_deck
        buried = [CARD_NAMES[card] for card in state["decks"][CLAN_DECK, : state["buried"][mover, CLAN_DECK]]]
        self._coming = [
            [card for depth, card in enumerate(buried) if self._before.tactic_deck or (deck - depth) % 2 == is_mover]
            for is_mover in (True, False)
        ]
        left = [card for card in scene.unplayed_clan_cards() if card not in buried]
        self._held = [card for card in left if card in self._before.hands[mover]]
        self._unseen = [card for card in left if card not in self._held]
        # How many of the unseen cards each player can come to hold, if they draw in turn.
        drawn = min(deck - scene.clan_deck, unknown := deck - len(buried))
        decks = unknown - drawn + scene.tactic_deck
        mine, theirs = (min((decks + (after.to_move == each)) // 2, unknown - drawn) for each in (mover, 1 - mover))
        self._reach = drawn + mine, scene.hands[1 - mover].count(CLAN_BACK) + theirs
        self._moves = " ".join(moves)

    def sides(self, index: int) -> list[Side]:
        """The mover's, and the other's."""
        stone, found = self.scene.stones[index], []
        blind = "BLIND" in stone.modes
        for side, player in enumerate((self._mover, 1 - self._mover)):
            cards, kinds = stone.sides[player], collections.defaultdict[str, dict[tuple[str, ...], Formation]](dict)
            held = [] if side else self._held
            known = held + self._coming[side]
            for added, made in completions(cards, stone.size, blind, known + self._unseen) if cards else ():
                if len({*added}.difference(known)) <= self._reach[side]:
                    kinds[made.kind][added] = made
            prospects = [_prospect(kinds[kind], held) for kind in reversed(KIND_NAMES) if kind in kinds]
            found.append(Side(cards=list(cards), prospects=prospects, is_complete=len(cards) == stone.size))
        return found

    def proof(self, index: int) -> list[str]:
        """For a stone that is due to someone."""
        stone, winner = self.scene.stones[index], self.due[index]
        assert winner is not None
        blind, left = "BLIND" in stone.modes, self.scene.unplayed_clan_cards()
        made, rival = formation(stone.sides[winner], blind), stone.sides[1 - winner]
        gone = [card for card in CARD_NAMES[:CLAN_CARDS] if card not in (*left, *stone.sides[0], *stone.sides[1])]
        needed = [card for card in gone if (best_completion(rival, stone.size, blind, [*left, card]) or made) > made]
        return sorted(needed, key=lambda card: card not in self._moves)

"""What the rules alone say of two moves: the stones that they decide, and the formations that they leave possible."""

from collections.abc import Collection, Sequence
from typing import TypedDict

from schotten_env.core.formations import KIND_NAMES, best_completion, possible_kinds
from schotten_env.engine.state import STONES
from schotten_env.game import Game
from schotten_env.rendering.scene import Scene, scene_of


class Side(TypedDict):
    cards: list[str]
    kinds: list[str]  # those that it can still become, best first
    total: int | None  # the highest of the best kind
    is_complete: bool


class Reason(TypedDict):
    stone: int  # from 0
    effect: str | None  # of the better move, and not of the other: "claims", "saves", "leaves" or "gives up"
    better: list[Side]  # the mover's side and the other's, after each move
    played: list[Side]


def reasons(game: Game, better: Sequence[str], played: Sequence[str]) -> list[Reason]:
    """For each stone on which the two moves differ, those with an effect first. A ruse comes with its choice.

    It uses only what the mover sees, and counts on no tactic card that is still to be played.
    """
    mover, before = game.to_move, scene_of(game, game.to_move)
    (one, ones_due), (other, others_due) = (_after(game, moves) for moves in (better, played))
    found = []
    for stone in range(STONES):
        effect = _effect(ones_due[stone], others_due[stone], mover)
        if effect or one.stones[stone] != other.stones[stone]:
            sides = (_sides(scene, stone, mover, before.hands[mover]) for scene in (one, other))
            found.append(Reason(stone=stone, effect=effect, better=next(sides), played=next(sides)))
    return sorted(found, key=lambda reason: reason["effect"] is None)


def _after(game: Game, moves: Sequence[str]) -> tuple[Scene, list[int | None]]:
    """The table, and for each stone the player who holds it or whose it is proved to be."""
    after = game.round_alone()
    for move in moves:
        after.play(move)
    scene = scene_of(after, game.to_move)
    due = [stone.owner for stone in scene.stones]
    for player in range(2):
        for stone in after.claimable(player):
            due[stone] = player
    return scene, due


def _effect(after_better: int | None, after_played: int | None, mover: int) -> str | None:
    if after_better == after_played:
        return None
    if after_better is not None:
        return "claims" if after_better == mover else "gives up"
    return "leaves" if after_played == mover else "saves"


def _sides(scene: Scene, index: int, mover: int, hand: Collection[str]) -> list[Side]:
    stone = scene.stones[index]
    left = scene.unplayed_clan_cards()
    sides = []
    for player, supply in ((mover, left), (1 - mover, [card for card in left if card not in hand])):
        cards, blind = stone.sides[player], "BLIND" in stone.modes
        kinds = sorted(possible_kinds(cards, stone.size, blind, supply), key=KIND_NAMES.index, reverse=True)
        best = best_completion(cards, stone.size, blind, supply)
        sides.append(
            Side(
                cards=list(cards), kinds=kinds, total=best.total if best else None, is_complete=len(cards) == stone.size
            )
        )
    return sides

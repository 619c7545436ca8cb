"""Why a stone was claimed, in words."""

from schotten_env.engine.bits import members_of, set_of
from schotten_env.engine.calls import strength
from schotten_env.engine.cards import CLAN_CARDS
from schotten_env.engine.formations import IMPOSSIBLE, KIND_STEP
from schotten_env.engine.state import State
from schotten_env.rendering.scene import Scene

_KINDS = ("sum", "run", "same colour", "same value", "colour run")


def explain_claim(state: State, scene: Scene, index: int) -> str:
    """Both formations, or the proof, for a stone that was claimed by the last move."""
    stone = scene.stones[index]
    assert stone.owner is not None
    winner, loser = stone.owner, 1 - stone.owner
    size, blind = stone.size, "BLIND" in stone.modes
    unplayed = set_of(set(range(CLAN_CARDS)) - set(members_of(state["on_table"] | state["discard"])))
    mine, theirs = (strength(int(state["sides"][player, index]), size, blind, unplayed) for player in (winner, loser))
    opening = f"{scene.names[winner]} claimed stone {index + 1}" + (", where only totals count" if blind else "")
    held = f"{' '.join(stone.sides[winner])} ({_formation(mine)})"
    rival = " ".join(stone.sides[loser]) or "the empty side"
    if len(stone.sides[loser]) == size:
        if mine == theirs:
            return f"{opening}: {held} ties with {rival} ({_formation(theirs)}), and was complete first."
        return f"{opening}: {held} beats {rival} ({_formation(theirs)})."
    if theirs == IMPOSSIBLE:
        return f"{opening}: {held} is safe, as too few cards are left to complete {rival}."
    verdict = ", and a tie goes to the side complete first" if mine == theirs else ""
    limit = f"the best that {rival} can become is {_formation(theirs)}{verdict}"
    return f"{opening}: {held} cannot be beaten. With the cards not yet played, {limit}."


def _formation(points: int) -> str:
    return f"{_KINDS[points // KIND_STEP]} {points % KIND_STEP}"

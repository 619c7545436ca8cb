"""Why the engine refused a move, in words. Nothing here decides what is legal, or names a card the mover cannot see."""

import numpy as np

from schotten_env.core.notation import MOVE_TEXTS, card_name
from schotten_env.core.observations import observe_first
from schotten_env.engine.actions import (
    DISCARDING,
    DRAWING,
    MOVING,
    PASSING,
    PLACING,
    PLAYING_RUSE,
    RETURNING,
    TACTIC_ACTIONS,
    action_count,
    split,
)
from schotten_env.engine.bits import members_of
from schotten_env.engine.cards import BANSHEE, BLIND, CLAN_CARDS, JOKER, MUD, RECRUITER, STRATEGIST, face
from schotten_env.engine.state import OVER, PHASE_NAMES, STONES, STRATEGIST_CHOICE, TRAITOR_CHOICE, State, States
from schotten_env.errors import IllegalMove, shown

# For each decision: the kinds of action that answer it, and what to say of any other.
_ASKED = {
    "play": ((PLACING, PASSING, PLAYING_RUSE), "it is time to play a card"),
    "strategist": ((MOVING, DISCARDING), "the Strategist must now move or discard one of your cards"),
    "banshee": ((DISCARDING,), "the Banshee must now discard an opposing card"),
    "traitor": ((MOVING,), "the Traitor must now move an opposing clan card to your side"),
    "recruiter_draw": ((DRAWING,), "the Recruiter must now draw a card"),
    "recruiter_return": ((RETURNING,), "the Recruiter must now return a card"),
    "draw": ((DRAWING,), "you must now choose a deck to draw from"),
}
_EXAMPLES = 4


def refusal(states: States, action: int, where: str = "") -> IllegalMove:
    """The error for an action that is illegal in the first game. `where` follows the move's name."""
    state = states[0]
    last = action_count(state["tactics"]) - 1
    if not 0 <= action < TACTIC_ACTIONS:
        return IllegalMove(f"Illegal action {shown(action)}{where}: actions run from 0 to {last}.")
    if state["phase"] == OVER:
        cause = "the game is over. Start a new one."
    elif action > last:
        cause = f"it belongs to the tactic game (tactics=True). Here actions run from 0 to {last}."
    else:
        mask = observe_first(states, int(state["to_move"]), bool(state["tactics"]))["action_mask"]
        cause = _cause(state, action, _examples(np.flatnonzero(mask).tolist()))
    return IllegalMove(f"Illegal move {MOVE_TEXTS[action]}{where}: {cause}")


def why_unplayable(state: State, card: int) -> str:
    """Why a card in the mover's hand has no legal move."""
    return _limit_on(state, card) or (_no_target(state, card) if card >= RECRUITER else "no stone can take it")


def _cause(state: State, action: int, examples: str) -> str:
    kind, card, stone = split(action)
    answers, asked = _ASKED[PHASE_NAMES[state["phase"]]]
    hand = _faces(state["hands"][state["to_move"]])
    if kind not in answers:
        return f"{asked}. {examples}"
    if kind == PASSING:
        return f"you may pass only when you cannot place a clan card. {examples}"
    if kind in (MOVING, DISCARDING):
        return _bad_target(state, card, stone, examples)
    if card not in hand:
        holding = f"You hold {', '.join(map(card_name, hand))}." if hand else examples
        return f"{card_name(card)} is not in your hand. {holding}"
    if limit := _limit_on(state, card):
        return f"{limit}. {examples}"
    if kind == PLAYING_RUSE:
        return f"{_no_target(state, card)}. {examples}"
    return _bad_stone(state, stone, needs_room=card not in (BLIND, MUD), examples=examples)


def _limit_on(state: State, card: int) -> str | None:
    mine, theirs = state["tactics_played"][[state["to_move"], 1 - state["to_move"]]]
    if card == JOKER and state["joker_played"][state["to_move"]]:
        return "you have already played a Joker in this round"
    if card >= CLAN_CARDS and mine > theirs:
        return f"you have played more tactic cards than your opponent ({mine} to {theirs})"
    return None


def _no_target(state: State, ruse: int) -> str:
    if ruse == RECRUITER:
        return "both decks are empty"
    if ruse == STRATEGIST:
        return "you have no card on an unclaimed stone"
    if ruse == BANSHEE:
        return "your opponent has no card on an unclaimed stone"
    if not _open_stones(state):
        return "you have no room for another card"
    return "your opponent has no clan card on an unclaimed stone"


def _bad_target(state: State, card: int, stone: int, examples: str) -> str:
    own = state["phase"] == STRATEGIST_CHOICE
    sides = state["sides"][state["to_move"] if own else 1 - state["to_move"]]
    homes = [home for home in range(STONES) if card in _faces(sides[home])]
    if not homes:
        whose = "your" if own else "your opponent's"
        return f"{card_name(card)} is not on {whose} side of any stone. {examples}"
    if not set(homes) & set(_unclaimed_stones(state)):
        return f"{card_name(card)} is on stone {homes[0] + 1}, which is already claimed. {examples}"
    if state["phase"] == TRAITOR_CHOICE and card >= CLAN_CARDS:
        return f"the Traitor takes only clan cards. {examples}"
    if own and stone in homes and stone in _unclaimed_stones(state):
        return f"{card_name(card)} is already on stone {stone + 1}. Move it to another, or discard it."
    return _bad_stone(state, stone, needs_room=True, examples=examples)


def _bad_stone(state: State, stone: int, needs_room: bool, examples: str) -> str:
    unclaimed = _unclaimed_stones(state)
    cause = f"your side of stone {stone + 1} is full" if stone in unclaimed else f"stone {stone + 1} is already claimed"
    choices = _open_stones(state) if needs_room else unclaimed
    if not choices:
        return f"{cause}. {examples}"
    which = "Your open stones" if needs_room else "The unclaimed stones"
    return f"{cause}. {which} are {', '.join(str(choice + 1) for choice in choices)}."


def _examples(legal: list[int]) -> str:
    more = f" or {len(legal) - _EXAMPLES} more" if len(legal) > _EXAMPLES else ""
    return f"You can play {', '.join(MOVE_TEXTS[action] for action in legal[:_EXAMPLES])}{more}."


def _unclaimed_stones(state: State) -> list[int]:
    claimed = members_of(state["owned"][0] | state["owned"][1])
    return [stone for stone in range(STONES) if stone not in claimed]


def _open_stones(state: State) -> list[int]:
    full = members_of(state["complete"][state["to_move"]])
    return [stone for stone in _unclaimed_stones(state) if stone not in full]


def _faces(cards: int) -> list[int]:
    return sorted(face(card) for card in members_of(cards))

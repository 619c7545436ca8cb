"""A position in words, from one player's observation alone."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from schotten_env.bots.base import Observation, checked_observation
from schotten_env.core.notation import MOVE_TEXTS
from schotten_env.core.worlds import visible_position
from schotten_env.errors import SchottenError
from schotten_env.rules import Rules
from schotten_env.text.rulebook import reminder
from schotten_env.type_aliases import Bytes

_PLAYERS = ("you", "opponent")
_DECISIONS = {
    "play": "play a card. CARD@STONE puts it on your side of that stone.",
    "strategist": "for your STRATEGIST, move one of your cards on the table to another stone, or discard it.",
    "banshee": "for your BANSHEE, discard one of your opponent's cards on the table.",
    "traitor": "for your TRAITOR, move one of your opponent's clan cards to your side of a stone.",
    "recruiter_draw": "for your RECRUITER, choose a deck to draw from.",
    "recruiter_return": "for your RECRUITER, return a card from your hand to the bottom of its deck.",
    "draw": "choose the deck to draw from.",
}


def describe(obs: Observation, **rules: Any) -> str:
    """An observation in words: all that it shows, the legal moves, and enough of the rules to play by.

    Args:
        obs: `observation` `[size]` and `action_mask` `[actions]`, in the card view. It shows the rules itself, and
            any rule options that are given must agree with it.
    """
    observation, mask = checked_observation(obs)
    position, given = visible_position(observation), Rules.of(rules)
    for option, value in position["rules"].items():
        if option in rules and getattr(given, option) != value:
            raise SchottenError(f"The observation is of a game with {option}={value!r}, not {rules[option]!r}.")
    moves = _shuffled_moves(observation, mask)
    parts = reminder(Rules(**position["rules"])), _table(position), _cards(position), _turn(position, moves)
    return "\n\n".join("\n".join(lines) for lines in parts)


def _shuffled_moves(observation: Bytes, mask: Bytes) -> list[str]:
    """The legal moves in an order that follows from the position.

    Weak models take the first move listed, and always taking the lowest action would beat `random`.
    """
    key = hashlib.sha256(observation.tobytes()).digest()
    moves = (MOVE_TEXTS[action] for action in np.flatnonzero(mask))
    return sorted(moves, key=lambda move: hashlib.sha256(key + move.encode()).digest())


def _table(position: dict[str, Any]) -> Iterator[str]:
    jokers = []
    for number, stone in enumerate(position["stones"], 1):
        sides = "; ".join(f"{player} {_listed(side)}" for player, side in zip(_PLAYERS, stone["sides"], strict=True))
        facts = [f"Stone {number}: {sides}."]
        facts += [f"Under {' and '.join(stone['modes'])}."] * bool(stone["modes"])
        for key, words in (("first_complete", "Complete first"), ("owner", "Claimed by")):
            facts += [] if stone[key] is None else [f"{words}: {_PLAYERS[stone[key]]}."]
        yield " ".join(facts)
        for player, side in zip(_PLAYERS, stone["sides"], strict=True):
            jokers += [f"{player}, stone {number}"] * side.count("JOKER")
    yield f"Order of play, oldest first: {_listed(position['play_order'])}."
    if len(jokers) == 2:
        yield f"The older JOKER: {jokers[position['jokers_reversed']]}."


def _cards(position: dict[str, Any]) -> Iterator[str]:
    (mine, theirs), tactics = position["hands"], position["rules"]["tactics"]
    of_tactics = f", {theirs.count('?T')} tactic" * tactics
    yield f"Your hand: {_listed(mine)}."
    yield f"Cards in your opponent's hand: {theirs.count('?')} clan{of_tactics}."
    for name, own, others in zip(("clan", "tactic")[: 1 + tactics], *position["buried"], strict=False):
        deck = position[f"{name}_deck"]
        line = f"Cards in the {name} deck: {len(deck)}."
        line += f" You put under it, lowest last: {_listed(deck[-own:])}." * bool(own)
        yield line + f" Your opponent put under it: {others}." * bool(others)
    if tactics or position["discard"]:
        yield f"Discards: {_listed(position['discard'])}."
    if tactics:
        yield f"Tactic cards played: {_both(position['tactics_played'])}."
        yield f"Has played a JOKER: {_both('yes' if played else 'no' for played in position['joker_played'])}."


def _turn(position: dict[str, Any], moves: list[str]) -> Iterator[str]:
    rules, phase = position["rules"], position["phase"]
    if rules["rounds"] > 1 or position["rounds_played"] or any(position["points"]):
        yield f"Rounds finished: {position['rounds_played']}. Points: {_both(position['points'])}."
    yield f"Opened this round: {_PLAYERS[position['opener']]}."
    if position["quiet_passes"]:
        yield f"Passes in a row: {position['quiet_passes']}. Two end the round, and more stones win it."
    if position["claimed_this_turn"]:
        yield "This turn has claimed a stone."
    if position["pending"]:
        yield f"The RECRUITER's {'returns' if phase == 'recruiter_return' else 'draws'} to come: {position['pending']}."
    if phase == "over":
        yield "The game is over."
    elif position["to_move"]:
        yield f"Your opponent is to move: {phase.replace('_', ' ')}."
    else:
        yield f"Your decision: {_DECISIONS[phase]}"
        yield f"Legal moves: {', '.join(moves)}"


def _both(values: Iterable[object]) -> str:
    return ", ".join(f"{player} {value}" for player, value in zip(_PLAYERS, values, strict=True))


def _listed(cards: list[str]) -> str:
    return " ".join(cards) or "none"

"""Writing positions as plain JSON. docs/reference.md describes the format, and position_reader.py reads it."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from schotten_env.core.notation import MOVE_TEXTS, card_name
from schotten_env.engine.bits import members_of
from schotten_env.engine.cards import BLIND, JOKER, MUD, face
from schotten_env.engine.state import ENDING_NAMES, NOBODY, PHASE_NAMES, STONES, States
from schotten_env.rules import Rules

POSITION_VERSION = 1


def position_of(states: States, rules: Rules) -> dict[str, Any]:
    """All that is needed to restore the first game exactly."""
    state = states[0]
    order = state["play_order"].tolist()

    def in_order(cards: int) -> list[int]:
        return sorted(members_of(cards), key=lambda card: (order[card], face(card)))

    sides = [[in_order(cards) for cards in both] for both in state["sides"].T.tolist()]
    jokers = [card for both in sides for side in both for card in side if face(card) == JOKER]
    modes = {BLIND: members_of(state["blind"]), MUD: members_of(state["mud"])}
    clan_deck, tactic_deck = (state["decks"][deck, :size].tolist() for deck, size in enumerate(state["deck_sizes"]))
    return {
        "version": POSITION_VERSION,
        "rules": rules.without_start().to_dict(),
        "to_move": int(state["to_move"]),
        "hands": [_names(in_order(hand)) for hand in state["hands"]],
        "clan_deck": _names(reversed(clan_deck)),
        "tactic_deck": _names(reversed(tactic_deck)),
        "discard": _names(in_order(state["discard"])),
        "stones": [
            {
                "sides": [_names(side) for side in sides[stone]],
                "modes": _names(sorted((mode for mode in modes if stone in modes[mode]), key=order.__getitem__)),
                "owner": _player_with(state["owned"], stone),
                "first_complete": _player_with(state["completed_first"], stone),
            }
            for stone in range(STONES)
        ],
        "play_order": _names(in_order(state["on_table"])),
        "jokers_reversed": len(jokers) == 2 and order[jokers[0]] > order[jokers[1]],
        "phase": PHASE_NAMES[state["phase"]],
        "pending": int(state["pending"]),
        "buried": state["buried"].tolist(),
        "tactics_played": state["tactics_played"].tolist(),
        "joker_played": state["joker_played"].astype(bool).tolist(),
        "quiet_passes": int(state["quiet_passes"]),
        "claimed_this_turn": bool(state["claimed_this_turn"]),
        "seed": int(state["seed"]),
        "opener": int(state["opener"]),
        "rounds_played": int(state["rounds_played"]),
        "points": state["points"].tolist(),
        "winner": None if state["winner"] == NOBODY else int(state["winner"]),
        "ending": ENDING_NAMES[state["ending"]],
        "last_move": None if state["last_action"] == NOBODY else MOVE_TEXTS[state["last_action"]],
    }


def position_text(position: dict[str, Any]) -> str:
    """JSON that is easy to edit: a line for each key and for each stone."""
    values = {key: json.dumps(value) for key, value in position.items()}
    values["stones"] = "[\n" + ",\n".join(f"    {json.dumps(stone)}" for stone in position["stones"]) + "\n  ]"
    return "{\n" + ",\n".join(f'  "{key}": {value}' for key, value in values.items()) + "\n}\n"


def _names(cards: Iterable[int]) -> list[str]:
    return [card_name(card) for card in cards]


def _player_with(stone_sets: Sequence[int], stone: int) -> int | None:
    return next((player for player in range(2) if stone_sets[player] >> stone & 1), None)

"""Reading positions: first each value by itself, and then the engine's invariants."""

from collections.abc import Mapping, Sequence
from typing import Any

from schotten_env.core.notation import DECK_NAMES, parse_move
from schotten_env.core.places import DECK_CARDS, Places, is_unknown, read_cards
from schotten_env.core.position import POSITION_VERSION
from schotten_env.core.states import SEEDS
from schotten_env.engine import invariants
from schotten_env.engine.bits import members_of, set_of
from schotten_env.engine.calls import broken_invariant
from schotten_env.engine.cards import BLIND, JOKER, MUD, SECOND_JOKER, SHIELD, face
from schotten_env.engine.layout import TACTIC_CARDS
from schotten_env.engine.state import (
    ENDING_NAMES,
    NOBODY,
    OVER,
    PHASE_NAMES,
    STONES,
    UNFINISHED,
    State,
    States,
    blank_states,
)
from schotten_env.engine.turns import RECRUITER_DRAWS, RECRUITER_RETURNS
from schotten_env.errors import SchottenError, did_you_mean, shown, whole_number
from schotten_env.files import without_point
from schotten_env.rules import MAX_ROUNDS, Rules

_REQUIRED = ("to_move", "hands", "stones")
_OPTIONAL = (
    *("version", "rules", "clan_deck", "tactic_deck", "discard", "play_order", "jokers_reversed", "phase", "pending"),
    *("buried", "tactics_played", "joker_played", "quiet_passes", "claimed_this_turn", "seed", "opener"),
    *("rounds_played", "points", "winner", "ending", "last_move", "viewer"),
)
_SIDE_CARDS = (*range(SHIELD + 1), SECOND_JOKER)
_BROKEN = {
    invariants.OVERFULL: "{whose} side of stone {stone} has {cards} cards, and there is room for {most}. Take one off.",
    invariants.FIRST_INCOMPLETE: "stone {stone} has 'first_complete' {player}, but that side is not complete.",
    invariants.NO_FIRST: "both sides are complete at stone {stone}. Say whose was first: 'first_complete' is 0 or 1.",
    invariants.TACTICS_PLAYED: "the tactics played ('tactics_played') add up to more than {most}.",
    invariants.BURIED: "buried[{player}][{deck}] must be at most {most}, the size of that deck.",
    invariants.NO_RECRUITER: "'buried' and the Recruiter's phases need RECRUITER in the discards. Put it there.",
    invariants.TWO_RECRUITERS: "'buried' has more than the one Recruiter returns: two cards, by one player. Lower it.",
    invariants.BASE_PHASE: "phase '{phase}' belongs to the tactic game. Set it to 'play'.",
    invariants.EMPTY_DECK: "phase '{phase}' needs cards in both decks. Set it to 'play'.",
    invariants.NO_MOVE: "phase '{phase}' leaves player {player} no move. Set it to 'play'.",
    invariants.PENDING: "pending, in phase '{phase}', must be {from_one}{most}, not {pending}.",
    invariants.QUIET_PASSES: "quiet_passes must be {from_zero}{most}.",
    invariants.ROUNDS_PLAYED: "rounds_played must be {from_zero}{most}.",
    invariants.POINTS: "points[{player}] must be {from_zero}{most}.",
}


def read_position(position: Any, source: str, seat: int | None = None) -> tuple[States, Rules]:
    """The state and the rules of a position. `source` begins each error, and `seat` is their "you"."""
    try:
        version = position.get("version", POSITION_VERSION) if isinstance(position, Mapping) else POSITION_VERSION
        if isinstance(version, int) and version > POSITION_VERSION:
            raise SchottenError(f"format version {shown(version)} is newer than this package reads. Upgrade it.")
        check_keys(position, "the position", _REQUIRED, _OPTIONAL)
        _whole(version, "version", POSITION_VERSION, low=1)
        rules = Rules.written(position.get("rules", {}))
        states = blank_states(1, rules)
        states["seed"] = _whole(position.get("seed", 0), "seed", SEEDS - 1)
        _whole(position.get("viewer", 0), "viewer", 1)
        whose = ("player 0's", "player 1's") if seat is None else ("your", "their")[:: 1 - 2 * seat]
        _read_cards(position, states, rules, whose)
        _read_tactic_counts(position, states[0])
        _read_turn(position, states[0])
        _read_series(position, states[0], rules)
        _check_invariants(states, whose)
        states["last_action"] = _last_action(position.get("last_move"))
        return states, rules
    except SchottenError as error:
        raise SchottenError(f"{source}: {error}") from None


def knows_hand(position: Mapping[str, Any], player: int) -> bool:
    """Whether a valid position names every card that `player` knows: the hand, and any that they buried."""
    known = list(position["hands"][player])
    for deck, buried in zip(DECK_NAMES, position.get("buried", [[0, 0], [0, 0]])[player], strict=True):
        known += position.get(f"{deck}_deck", ["?"])[::-1][: int(buried)]
    return not any(map(is_unknown, known))


def _last_action(move: Any) -> int:
    try:
        return NOBODY if move is None else parse_move(move)
    except SchottenError:
        raise SchottenError(f"last_move must be a move such as 'R7@3', or null, not {shown(move)}.") from None


def _read_cards(position: Mapping[str, Any], states: States, rules: Rules, whose: Sequence[str]) -> None:
    places, state = Places(rules.tactics), states[0]
    listed: list[int] = []
    for stone, entry in enumerate(_items(position["stones"], "stones", STONES)):
        listed += _read_stone(entry, stone, state, places, whose)
    _check_invariants(states, whose)  # now too, since a miscopied stone is the likelier cause of any missing cards
    hands = _items(position["hands"], "hands", 2)
    hands = [places.take(hand, f"{whose[player]} hand", may_be_unknown=True) for player, hand in enumerate(hands)]
    decks = [
        places.take(position[key], key, allowed, may_be_unknown=True) if key in position else places.take_rest(deck)
        for deck, (key, allowed) in enumerate(zip(("clan_deck", "tactic_deck"), DECK_CARDS, strict=True))
    ]
    state["discard"] = set_of(places.take(position.get("discard", []), "discard"))
    places.deal_unknown(int(state["seed"]))
    state["hands"] = [set_of(hand) for hand in hands]
    for deck, cards in enumerate(decks):
        state["decks"][deck, : len(cards)] = cards[::-1]
        state["deck_sizes"][deck] = len(cards)
    state["on_table"] = set_of(listed)
    for rank, card in enumerate(_in_play_order(position, listed), 1):
        state["play_order"][card] = rank


def _read_stone(entry: Any, stone: int, state: State, places: Places, whose: Sequence[str]) -> list[int]:
    """Returns the stone's cards as they are listed."""
    where, here = f"stone {stone + 1}", 1 << stone
    check_keys(entry, where, ("sides",), ("modes", "owner", "first_complete"))
    modes = places.take(entry.get("modes", []), f"the modes of {where}", (BLIND, MUD))
    state["blind"] |= here * (BLIND in modes)
    state["mud"] |= here * (MUD in modes)
    size = 4 if MUD in modes else 3
    listed, complete = [], []
    for player, names in enumerate(_items(entry["sides"], f"'sides' of {where}", 2)):
        side = places.take(names, f"{whose[player]} side of {where}", _SIDE_CARDS)
        if len(side) == size:
            complete.append(player)
            state["complete"][player] |= here
        state["sides"][player, stone] = set_of(side)
        listed += side
    if (owner := _player_or_null(entry.get("owner"), f"'owner' of {where}")) != NOBODY:
        state["owned"][owner] |= here
    first = _player_or_null(entry.get("first_complete"), f"'first_complete' of {where}")
    if first != NOBODY or len(complete) == 1:
        state["completed_first"][complete[0] if first == NOBODY else first] |= here
    return listed + modes


def _in_play_order(position: Mapping[str, Any], listed: list[int]) -> list[int]:
    """`play_order` ranks the cards that it names and the rest follow as listed, so a saved table can be edited."""
    jokers = [card for card in listed if face(card) == JOKER]
    if _flag(position.get("jokers_reversed", False), "jokers_reversed"):
        jokers.reverse()
    named = [
        jokers.pop(0) if card == JOKER and jokers else card
        for card in read_cards(position.get("play_order", []), "play_order")
    ]
    return [card for card in dict.fromkeys(named + listed) if card in listed]


def _read_tactic_counts(position: Mapping[str, Any], state: State) -> None:
    troops = [[face(card) for side in sides for card in members_of(side) if card >= JOKER] for sides in state["sides"]]
    played = _items(position.get("tactics_played", [len(own) for own in troops]), "tactics_played", 2)
    jokers = _items(position.get("joker_played", [JOKER in own for own in troops]), "joker_played", 2)
    buried = _items(position.get("buried", [[0, 0], [0, 0]]), "buried", 2)
    for player in range(2):
        state["tactics_played"][player] = _whole(played[player], f"tactics_played[{player}]", TACTIC_CARDS)
        state["joker_played"][player] = _flag(jokers[player], f"joker_played[{player}]")
        for deck, cards in enumerate(_items(buried[player], f"buried[{player}]", 2)):
            state["buried"][player, deck] = _whole(cards, f"buried[{player}][{deck}]", RECRUITER_RETURNS)


def _read_turn(position: Mapping[str, Any], state: State) -> None:
    state["to_move"] = _whole(position["to_move"], "to_move", 1)
    state["phase"] = _choice(position.get("phase", "play"), "phase", PHASE_NAMES)
    state["claimed_this_turn"] = _flag(position.get("claimed_this_turn", False), "claimed_this_turn")
    for key, most in (("quiet_passes", 2), ("pending", RECRUITER_DRAWS), ("rounds_played", MAX_ROUNDS)):
        state[key] = _whole(position.get(key, 0), key, most)


def _read_series(position: Mapping[str, Any], state: State, rules: Rules) -> None:
    over, played = bool(state["phase"] == OVER), int(state["rounds_played"])
    opener = int(state["to_move"]) if rules.first_player == "random" else (rules.first_player + played) % 2
    state["opener"] = _whole(position.get("opener", opener), "opener", 1)
    for player, points in enumerate(_items(position.get("points", [0, 0]), "points", 2)):
        state["points"][player] = _whole(points, f"points[{player}]", STONES * MAX_ROUNDS)
    state["winner"] = _player_or_null(position.get("winner"), "winner")
    state["ending"] = _choice(position.get("ending", "unfinished"), "ending", ENDING_NAMES)
    if over == (state["ending"] == UNFINISHED) or (state["winner"] != NOBODY and not over):
        raise SchottenError("'phase', 'ending' and 'winner' disagree on whether the game is over. Make them agree.")


def _check_invariants(states: States, whose: Sequence[str]) -> None:
    (broken, player, place, most), state = broken_invariant(states), states[0]
    if broken != invariants.HOLDS:
        where = {"player": player, "whose": whose[player], "stone": place + 1, "deck": place}
        found = {"cards": len(members_of(state["sides"][player, place])), "pending": state["pending"]}
        limits = {"most": most, "from_zero": "from 0 to " * (most > 0), "from_one": "from 1 to " * (most > 1)}
        raise SchottenError(_BROKEN[broken].format(**where, **found, **limits, phase=PHASE_NAMES[state["phase"]]))


def check_keys(entry: Any, where: str, required: tuple[str, ...], optional: tuple[str, ...]) -> None:
    if not isinstance(entry, Mapping):
        raise SchottenError(f"{where} must be an object with {', '.join(required)}, not {shown(entry)}.")
    for key in entry:
        if key not in required + optional:
            advice = did_you_mean(key, required + optional, "Remove it.")
            raise SchottenError(f"unknown key {shown(key)} in {where}. {advice}")
    for key in required:
        if key not in entry:
            raise SchottenError(f"{where} has no '{key}'. Add it.")


def _items(value: Any, where: str, length: int) -> Sequence[Any]:
    if not isinstance(value, list | tuple) or len(value) != length:
        found = f"of {len(value)}" if isinstance(value, list | tuple) else shown(value)
        raise SchottenError(f"{where} must be a list of {length}, not {found}.")
    return value


def _whole(value: Any, where: str, high: int, low: int = 0) -> int:
    return whole_number(where, without_point(value), low, high)


def _player_or_null(value: Any, where: str) -> int:
    return NOBODY if value is None else _whole(value, f"{where}, unless null,", 1)


def _flag(value: Any, where: str) -> bool:
    if not isinstance(value, bool):
        raise SchottenError(f"{where} must be true or false, not {shown(value)}.")
    return value


def _choice(value: Any, where: str, names: tuple[str, ...]) -> int:
    if not isinstance(value, str) or value.strip().lower() not in names:
        raise SchottenError(f"{where} must be one of {', '.join(names)}, not {shown(value)}.")
    return names.index(value.strip().lower())

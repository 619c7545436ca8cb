"""Determinization: from an observation to the visible position, and on to whole games that could lie behind it."""

from schotten_env.compiling import kernel
from schotten_env.engine.bits import count, has, pop_lowest
from schotten_env.engine.cards import (
    BLIND,
    CLAN,
    CLAN_CARDS,
    CLAN_DECK,
    FACES,
    JOKER,
    SECOND_JOKER,
    TACTIC_DECK,
    cards_of,
    deck_of,
)
from schotten_env.engine.dealing import clear_table
from schotten_env.engine.layout import AT, BASE_SIZE, TROOP_COLUMNS
from schotten_env.engine.rng import Key, fold_in, shuffle
from schotten_env.engine.simd import find_above
from schotten_env.engine.state import NOBODY, OVER, STONES, UNFINISHED, State, side_size
from schotten_env.type_aliases import Bytes

ME, THEM = 0, 1


@kernel
def read_observation(observation: Bytes, state: State) -> None:
    """Fill `state` with the visible position, the observer being player `ME`.

    The opponent's hand is left empty. The decks have their sizes, but only the cards that the observer buried.
    """
    clear_table(state)
    state.tactics = len(observation) > BASE_SIZE
    state.hands[ME] = find_above(observation, AT.hand, CLAN_CARDS, 0)
    state.discard = find_above(observation, AT.discard, CLAN_CARDS, 0)
    for card in range(CLAN_CARDS):
        state.play_order[card] = observation[AT.play_order + card]
    for player in range(2):
        for stone in range(STONES):
            side = find_above(observation, AT.table + (player * STONES + stone) * CLAN_CARDS, CLAN_CARDS, 0)
            state.sides[player, stone] = side
            state.on_table |= side
        state.owned[player] = find_above(observation, AT.owner + player * STONES, STONES, 0)
        state.completed_first[player] = find_above(observation, AT.first_complete + player * STONES, STONES, 0)
        state.points[player] = 10 * observation[AT.points + 2 * player] + observation[AT.points + 2 * player + 1]
    state.deck_sizes[CLAN_DECK], state.deck_sizes[TACTIC_DECK] = observation[AT.clan_deck_size], 0
    state.to_move = ME if observation[AT.my_turn] else THEM
    state.opener = ME if observation[AT.i_opened] else THEM
    state.quiet_passes = observation[AT.quiet_passes]
    state.claimed_this_turn = observation[AT.claimed_this_turn]
    state.expert = observation[AT.expert]
    state.publisher_scoring = observation[AT.publisher_scoring]
    state.rounds = observation[AT.rounds]
    state.rounds_played = state.rounds - observation[AT.rounds_left]
    state.winner, state.ending = NOBODY, UNFINISHED
    if state.tactics:
        _read_tactics(observation, state)
    if observation[AT.game_over]:
        state.phase = OVER
    for player in range(2):
        for stone in range(STONES):
            state.complete[player] |= (count(state.sides[player, stone]) == side_size(state, stone)) << stone


@kernel
def unseen_cards(state: State) -> int:
    """The cards whose place `ME` does not know."""
    seen = state.hands[ME] | state.on_table | state.discard
    for deck in range(2):
        for place in range(state.buried[ME, deck]):
            seen |= 1 << state.decks[deck, place]
    return ~seen if state.tactics else CLAN & ~seen


@kernel
def determinize(state: State, key: Key) -> None:
    """Deal the cards that `ME` cannot see, uniformly, to the decks and the opponent. Later rounds follow `key` too."""
    state.seed = key
    state.hands[THEM] = 0
    unseen = unseen_cards(state)
    for deck in range(2):
        cards = unseen & cards_of(deck)
        start = stop = state.buried[ME, deck] + 0
        while cards:
            card, cards = pop_lowest(cards)
            state.decks[deck, stop] = card
            stop += 1
        shuffle(state.decks[deck], start, stop, fold_in(key, -2 - deck))
        for place in range(state.deck_sizes[deck], stop):
            state.hands[THEM] |= 1 << state.decks[deck, place]


@kernel
def end_with_this_round(state: State) -> None:
    """Make this round the whole game, unless it is the last of its series and so decides it on points.

    Later deals are purely random as seen from here, so playing them out would add only noise.
    """
    if state.rounds_played + 1 < state.rounds:
        state.rounds, state.rounds_played = 1, 0


@kernel
def _read_tactics(observation: Bytes, state: State) -> None:
    for player in range(2):
        for stone in range(STONES):
            for column in range(TROOP_COLUMNS):
                if observation[AT.troops + (player * STONES + stone) * TROOP_COLUMNS + column]:
                    card = SECOND_JOKER if column == TROOP_COLUMNS - 1 else JOKER + column
                    state.sides[player, stone] |= 1 << card
                    state.on_table |= 1 << card
                    state.play_order[card] = observation[AT.troop_order + column]
        state.tactics_played[player] = observation[AT.tactics_played + player]
        state.joker_played[player] = observation[AT.joker_played + player]
    state.blind = find_above(observation, AT.modes, STONES, 0)
    state.mud = find_above(observation, AT.modes + STONES, STONES, 0)
    for mode in range(2):
        state.play_order[BLIND + mode] = observation[AT.mode_order + mode]
        state.on_table |= (observation[AT.mode_order + mode] > 0) << (BLIND + mode)
    for card in range(CLAN_CARDS, FACES):
        for _ in range(observation[AT.tactic_hand + card - CLAN_CARDS]):
            state.hands[ME] |= 1 << _free_copy(state, card)
        for _ in range(observation[AT.tactic_discard + card - CLAN_CARDS]):
            state.discard |= 1 << _free_copy(state, card)
    for place in range(2):
        buried = find_above(observation, AT.buried + place * FACES, FACES, 0)
        while buried:
            card, buried = pop_lowest(buried)
            state.decks[deck_of(card), place] = _free_copy(state, card)
            state.buried[ME, deck_of(card)] += 1
    for deck in range(2):
        state.buried[THEM, deck] = observation[AT.their_buried + deck]
    state.deck_sizes[TACTIC_DECK] = observation[AT.tactic_deck_size]
    state.pending = observation[AT.pending]
    for phase in range(OVER):
        state.phase += phase * observation[AT.phase + phase]


@kernel
def _free_copy(state: State, card_face: int) -> int:
    return SECOND_JOKER if card_face == JOKER and not has(unseen_cards(state), JOKER) else card_face

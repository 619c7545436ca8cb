"""Writing what a player knows into an array of zeros."""

from schotten_env.compiling import kernel
from schotten_env.engine.bits import count, has, pop_lowest
from schotten_env.engine.cards import (
    BLIND,
    CARDS,
    CLAN,
    CLAN_CARDS,
    CLAN_DECK,
    FACES,
    JOKER,
    JOKERS,
    SECOND_JOKER,
    TACTIC_DECK,
    TACTICS,
    face,
    faces,
)
from schotten_env.engine.layout import AT, TROOP_COLUMNS
from schotten_env.engine.legality import list_moves, playable_cards
from schotten_env.engine.simd import copy_clan_entries, spread_cards, spread_clan_cards, spread_stones
from schotten_env.engine.state import OVER, PLAY, STONES, State, stones_with_room
from schotten_env.type_aliases import Bytes, Integers


@kernel
def write_observation(state: State, me: int, out: Bytes) -> None:
    """Every entry of the base parts is set, so only the tactic parts need to start as zeros."""
    spread_clan_cards(out, AT.hand, state.hands[me])
    for side in range(2):
        for stone in range(STONES):
            # A whole word is faster than 54 bits of it. The ten bytes too many are the next to be written.
            spread_cards(out, AT.table + (side * STONES + stone) * CLAN_CARDS, state.sides[me ^ side, stone])
    copy_clan_entries(out, AT.play_order, state.play_order)
    spread_clan_cards(out, AT.discard, state.discard)
    for side in range(2):
        player = me ^ side
        spread_stones(out, AT.owner + side * STONES, state.owned[player])
        spread_stones(out, AT.first_complete + side * STONES, state.completed_first[player])
        out[AT.points + 2 * side] = state.points[player] // 10
        out[AT.points + 2 * side + 1] = state.points[player] % 10
    out[AT.clan_deck_size] = state.deck_sizes[CLAN_DECK]
    out[AT.their_clan_cards] = count(state.hands[1 - me] & CLAN)
    out[AT.my_turn] = state.to_move == me and state.phase != OVER
    out[AT.game_over] = state.phase == OVER
    out[AT.quiet_passes] = state.quiet_passes
    out[AT.claimed_this_turn] = state.claimed_this_turn
    out[AT.i_opened] = state.opener == me
    out[AT.expert] = state.expert
    out[AT.publisher_scoring] = state.publisher_scoring
    out[AT.rounds] = state.rounds
    out[AT.rounds_left] = state.rounds - state.rounds_played
    if state.tactics:
        _write_tactics(state, me, out)


@kernel
def write_mask(state: State, me: int, out: Bytes, scratch: Integers) -> None:
    """The idle player's mask stays zeros: the mover's would show their hand."""
    if state.to_move != me:
        return
    hand = state.hands[me]
    if state.phase == PLAY and hand & CLAN:
        # Clan cards make up most moves and all go to the same stones, so they are written a row at a time.
        # For the other moves, the hand is listed with one clan card standing for them all.
        open_stones, cards = stones_with_room(state, me), hand & CLAN
        while cards:
            card, cards = pop_lowest(cards)
            spread_stones(out, STONES * card, open_stones)
        if open_stones and not playable_cards(state, me) & TACTICS:
            return
        state.hands[me] = hand & TACTICS | 1 << card
    for index in range(list_moves(state, scratch)):
        out[scratch[index]] = 1
    state.hands[me] = hand


@kernel
def write_hidden(state: State, me: int, out: Bytes) -> None:
    """The `HIDDEN_PARTS`: what `me` cannot see. It does not depend on which copy of the Joker is which."""
    hand = state.hands[1 - me]
    _mark(out, 0, hand if hand & JOKERS == JOKERS else faces(hand))
    for deck in range(2):
        for depth in range(1, state.deck_sizes[deck] + 1):
            card = face(state.decks[deck, state.deck_sizes[deck] - depth] + 0)
            out[CARDS + (SECOND_JOKER if out[CARDS + card] else card)] = depth


@kernel
def _write_tactics(state: State, me: int, out: Bytes) -> None:
    _tally_tactics(out, AT.tactic_hand, state.hands[me])
    _tally_tactics(out, AT.tactic_discard, state.discard)
    for side in range(2):
        player = me ^ side
        for stone in range(STONES):
            troops = state.sides[player, stone] & TACTICS
            while troops:
                card, troops = pop_lowest(troops)
                column = _troop_column(state, card)
                out[AT.troops + (side * STONES + stone) * TROOP_COLUMNS + column] = 1
                out[AT.troop_order + column] = state.play_order[card]
        out[AT.tactics_played + side] = state.tactics_played[player]
        out[AT.joker_played + side] = state.joker_played[player]
    for mode in range(2):
        spread_stones(out, AT.modes + mode * STONES, state.mud if mode else state.blind)
        out[AT.mode_order + mode] = state.play_order[BLIND + mode]
    for deck in range(2):
        for place in range(state.buried[me, deck]):
            out[AT.buried + place * FACES + face(state.decks[deck, place] + 0)] = 1
        out[AT.their_buried + deck] = state.buried[1 - me, deck]
    out[AT.tactic_deck_size] = state.deck_sizes[TACTIC_DECK]
    out[AT.their_tactic_cards] = count(state.hands[1 - me] & TACTICS)
    out[AT.pending] = state.pending
    if state.phase != OVER:
        out[AT.phase + state.phase] = 1


@kernel
def _troop_column(state: State, card: int) -> int:
    """Jokers are told apart only by the order of play, since nobody can see which copy is which."""
    if has(JOKERS, card) and 0 < state.play_order[JOKER + SECOND_JOKER - card] < state.play_order[card]:
        return TROOP_COLUMNS - 1
    return face(card) - JOKER


@kernel
def _mark(out: Bytes, start: int, members: int) -> None:
    while members:
        member, members = pop_lowest(members)
        out[start + member] = 1


@kernel
def _tally_tactics(out: Bytes, start: int, cards: int) -> None:
    cards &= TACTICS
    while cards:
        card, cards = pop_lowest(cards)
        out[start + face(card) - CLAN_CARDS] += 1

"""Writing what a player knows into an array of zeros."""

from schotten_env.compiling import kernel
from schotten_env.engine.actions import PASS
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
    MODES,
    SECOND_JOKER,
    TACTIC_DECK,
    TACTICS,
    face,
    faces,
)
from schotten_env.engine.layout import AT, TROOP_COLUMNS
from schotten_env.engine.legality import list_moves, may_pass, playable_cards, plays_of
from schotten_env.engine.simd import spread_cards, spread_stones
from schotten_env.engine.state import OVER, PLAY, STONES, State, stones_with_room
from schotten_env.type_aliases import Bytes, Integers


@kernel
def write_observation(state: State, me: int, out: Bytes) -> None:
    """Every entry of the base parts is set, so only the tactic parts need to start as zeros.

    A whole word is faster to write than part of one. The bytes too many belong to parts that are written later.
    """
    spread_cards(out, AT.hand, state.hands[me])
    for side in range(2):
        sides = state.sides[me ^ side]
        for stone in range(STONES):
            spread_cards(out, AT.table + (side * STONES + stone) * CLAN_CARDS, sides[stone])
    for card in range(CARDS):
        out[AT.play_order + card] = state.play_order[card]
    owners, firsts = _side_by_side(state.owned, me), _side_by_side(state.completed_first, me)
    spread_cards(out, AT.owner, owners | firsts << 2 * STONES)
    spread_cards(out, AT.discard, state.discard)
    for side in range(2):
        out[AT.points + 2 * side] = state.points[me ^ side] // 10
        out[AT.points + 2 * side + 1] = state.points[me ^ side] % 10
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
def _side_by_side(stones: Integers, me: int) -> int:
    """My set of stones, and after it theirs."""
    return stones[me] | stones[1 - me] << STONES


@kernel
def write_mask(state: State, me: int, out: Bytes, scratch: Integers) -> None:
    """The idle player's mask stays zeros: the mover's would show their hand."""
    if state.to_move != me:
        return
    if state.phase != PLAY:
        for index in range(list_moves(state, scratch)):
            out[scratch[index]] = 1
        return
    out[PASS] = may_pass(state)
    cards, open_stones = state.hands[me] & CLAN, stones_with_room(state, me)
    while cards:
        card, cards = pop_lowest(cards)
        spread_stones(out, STONES * card, open_stones)
    cards = faces(playable_cards(state, me) & TACTICS)
    while cards:
        card, cards = pop_lowest(cards)
        first_action, offsets = plays_of(state, card)
        spread_stones(out, first_action, offsets)  # after a ruse's one action, the zeros are for later cards and phases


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
    troops = state.on_table & TACTICS & ~MODES
    while troops:
        card, troops = pop_lowest(troops)
        column, place = _troop_column(state, card), 0
        for side in range(2):
            for stone in range(STONES):
                place += (side * STONES + stone) * has(state.sides[me ^ side, stone], card)
        out[AT.troops + place * TROOP_COLUMNS + column] = 1
        out[AT.troop_order + column] = state.play_order[card]
    for side in range(2):
        player = me ^ side
        out[AT.tactics_played + side] = state.tactics_played[player]
        out[AT.joker_played + side] = state.joker_played[player]
    for mode in range(2):
        spread_stones(out, AT.modes + mode * STONES, state.mud if mode else state.blind)
        out[AT.mode_order + mode] = state.play_order[BLIND + mode]
    for deck in range(2):
        for place in range(2):  # without a branch, which could not be predicted
            card = face(state.decks[deck, place] & CARDS - 1)
            out[AT.buried + place * FACES + card] |= place < state.buried[me, deck]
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
    spread_stones(out, start, cards >> CLAN_CARDS)  # there are as many faces as stones
    out[start + JOKER - CLAN_CARDS] += has(cards, SECOND_JOKER)

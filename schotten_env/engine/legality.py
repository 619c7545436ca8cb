"""Which actions the player to move may take."""

from schotten_env.compiling import kernel
from schotten_env.engine.actions import (
    FIRST_DISCARD,
    FIRST_DRAW,
    FIRST_MOVE,
    FIRST_RETURN,
    FIRST_RUSE,
    PASS,
    placing,
    split,
)
from schotten_env.engine.bits import has, pop_lowest
from schotten_env.engine.cards import (
    BANSHEE,
    CLAN,
    JOKER,
    JOKERS,
    MODES,
    RECRUITER,
    RUSES,
    SECOND_JOKER,
    STRATEGIST,
    TRAITOR,
    faces,
)
from schotten_env.engine.state import (
    DRAW,
    OVER,
    PLAY,
    RECRUITER_DRAW,
    RECRUITER_RETURN,
    STONES,
    STRATEGIST_CHOICE,
    State,
    mover,
    stones_with_room,
    unclaimed_stones,
)
from schotten_env.engine.table import stone_holding
from schotten_env.type_aliases import Integers

MAX_MOVES = 544  # room for a puzzle whose hand holds every card


@kernel
def list_moves(state: State, moves: Integers) -> int:
    """Write the legal actions, in rising order for each kind, into `moves`. Returns how many there are."""
    if state.phase == PLAY:
        return _list_plays(state, moves)
    if state.phase == RECRUITER_RETURN:
        return _append(moves, 0, FIRST_RETURN, faces(state.hands[state.to_move]))
    if state.phase in (DRAW, RECRUITER_DRAW):
        return _append(moves, 0, FIRST_DRAW, 0b11)
    if state.phase == OVER:
        return 0
    return list_ruse_choices(state, ruse_in_play(state), moves)


@kernel
def is_legal(state: State, action: int, scratch: Integers) -> bool:
    """Whether any number at all is a legal action. `scratch` has room for `MAX_MOVES`."""
    if 0 <= action < PASS:
        holds_card = has(state.hands[state.to_move], action // STONES)
        return state.phase == PLAY and holds_card and has(stones_with_room(state, mover(state)), action % STONES)
    if state.phase == PLAY and PASS < action < FIRST_MOVE:
        card = split(action)[1]
        first_action, offsets = plays_of(state, card)
        return has(faces(playable_cards(state, mover(state))), card) and has(offsets, action - first_action)
    for index in range(list_moves(state, scratch)):  # noqa: SIM110 - Numba has no generator expressions
        if scratch[index] == action:
            return True
    return False


@kernel
def playable_cards(state: State, player: int) -> int:
    """The cards in hand that the one-ahead and one-Joker limits allow."""
    hand = state.hands[player]
    if state.tactics_played[player] > state.tactics_played[1 - player]:
        return hand & CLAN
    return hand & ~JOKERS if state.joker_played[player] else hand


@kernel
def ruse_in_play(state: State) -> int:
    """The ruse whose target is being asked for."""
    return STRATEGIST + state.phase - STRATEGIST_CHOICE


@kernel
def ruse_victim(state: State, ruse: int) -> int:
    """The player whose card a ruse lifts."""
    return mover(state) if ruse == STRATEGIST else 1 - mover(state)


@kernel
def ruse_targets(state: State, ruse: int) -> int:
    """The cards that the Strategist, Banshee or Traitor could lift."""
    victim = ruse_victim(state, ruse)
    targets, stones = 0, unclaimed_stones(state)
    for stone in range(STONES):
        targets |= state.sides[victim, stone] * has(stones, stone)
    if ruse == TRAITOR:
        return targets & CLAN if stones_with_room(state, mover(state)) else 0
    return targets


@kernel
def card_with_face(state: State, card_face: int, cards: int) -> int:
    """The card of a set that a move means. Of two Jokers on the table, it is the earlier."""
    if card_face != JOKER or not has(cards, SECOND_JOKER):
        return card_face
    return JOKER if has(cards, JOKER) and state.play_order[JOKER] <= state.play_order[SECOND_JOKER] else SECOND_JOKER


@kernel
def list_ruse_choices(state: State, ruse: int, moves: Integers) -> int:
    """As `list_moves`, for the decision that follows the Strategist, Banshee or Traitor."""
    player, targets, listed = mover(state), ruse_targets(state, ruse), 0
    movable = 0 if ruse == BANSHEE else faces(targets)
    while movable:
        card, movable = pop_lowest(movable)
        stones = stones_with_room(state, player)
        if ruse == STRATEGIST:
            stones &= ~(1 << stone_holding(state, player, card_with_face(state, card, targets)))
        listed = _append(moves, listed, FIRST_MOVE + STONES * card, stones)
    return listed if ruse == TRAITOR else _append(moves, listed, FIRST_DISCARD, faces(targets))


@kernel
def may_pass(state: State) -> bool:
    return not (stones_with_room(state, mover(state)) and state.hands[state.to_move] & CLAN)


@kernel
def plays_of(state: State, card: int) -> tuple[int, int]:
    """For a playable card: its first action, and the set of those from there on that are legal."""
    if not has(RUSES, card):
        return placing(card, 0), unclaimed_stones(state) if has(MODES, card) else stones_with_room(state, mover(state))
    has_use = state.deck_sizes[0] + state.deck_sizes[1] if card == RECRUITER else ruse_targets(state, card)
    return FIRST_RUSE + card - RECRUITER, int(has_use != 0)


@kernel
def _list_plays(state: State, moves: Integers) -> int:
    listed = _append(moves, 0, PASS, int(may_pass(state)))
    cards = faces(playable_cards(state, mover(state)))
    while cards:
        card, cards = pop_lowest(cards)
        first_action, offsets = plays_of(state, card)
        listed = _append(moves, listed, first_action, offsets)
    return listed


@kernel
def _append(moves: Integers, listed: int, first_action: int, offsets: int) -> int:
    while offsets:
        offset, offsets = pop_lowest(offsets)
        moves[listed] = first_action + offset
        listed += 1
    return listed

"""What an action does, and all that follows by itself: claims, draws, the next turn, the next round."""

from schotten_env.compiling import kernel
from schotten_env.engine.actions import DISCARDING, DRAWING, MOVING, PASSING, PLACING, PLAYING_RUSE, RETURNING, split
from schotten_env.engine.bits import count, has
from schotten_env.engine.cards import CLAN_CARDS, CLAN_DECK, JOKER, MODES, RECRUITER, STRATEGIST, TACTIC_DECK
from schotten_env.engine.dealing import bury, draw, start_round
from schotten_env.engine.legality import card_with_face, ruse_in_play, ruse_targets, ruse_victim
from schotten_env.engine.state import (
    DRAW,
    FORFEIT,
    NOBODY,
    OVER,
    PLAY,
    POINTS,
    RECRUITER_DRAW,
    RECRUITER_RETURN,
    STALEMATE,
    STONES,
    STRATEGIST_CHOICE,
    UNFINISHED,
    State,
    full_hand,
    mover,
    stones_held,
)
from schotten_env.engine.table import claimable_stones, lift, place, place_mode, victory

RECRUITER_DRAWS = 3
RECRUITER_RETURNS = 2
PUBLISHER_WIN_POINTS = 5


@kernel
def apply(state: State, action: int) -> None:
    """Take a legal action, and go on to the next decision."""
    player = mover(state)
    kind, card, stone = split(action)
    if state.phase == DRAW:
        draw(state, player, card)
    elif not _carry_out(state, kind, card, stone):
        return
    else:
        ending = UNFINISHED if state.expert else _claim(state)
        state.quiet_passes = state.quiet_passes + 1 if kind == PASSING and not state.claimed_this_turn else 0
        if ending != UNFINISHED or state.quiet_passes == 2:
            _end_round(state, ending)
            return
        if count(state.hands[player]) < full_hand(state) and not _draw_unasked(state):
            state.phase = DRAW
            return
    state.to_move, state.phase, state.claimed_this_turn = 1 - player, PLAY, 0
    ending = _claim(state) if state.expert else UNFINISHED
    if ending != UNFINISHED:
        _end_round(state, ending)


@kernel
def forfeit(state: State) -> None:
    """End the whole game as a loss for the player to move.

    The winner gains every stone that is left in the series, so that a forfeit is never the cheaper loss.
    """
    state.winner, state.ending, state.phase, state.lifted = 1 - state.to_move, FORFEIT, OVER, NOBODY
    taken = stones_held(state, 0) + stones_held(state, 1)
    state.claims[state.winner] += STONES * (state.rounds - state.rounds_played) - taken


@kernel
def finish(state: State) -> None:
    """End a game whose last round has been scored."""
    state.phase = OVER
    if state.rounds > 1:
        state.winner, state.ending = _leader(state.points[0] + 0, state.points[1] + 0), POINTS
        return
    state.winner, state.ending = _leader(stones_held(state, 0), stones_held(state, 1)), STALEMATE
    for player in (1 - mover(state), mover(state)):
        if victory(state.owned[player] + 0) != UNFINISHED:
            state.winner, state.ending = player, victory(state.owned[player] + 0)


@kernel
def reward(state: State, player: int) -> int:
    """+1 for a won game, -1 for a lost one, else 0."""
    return 0 if state.winner == NOBODY else 1 if state.winner == player else -1


@kernel
def _carry_out(state: State, kind: int, card: int, stone: int) -> bool:
    """Do what the action says. Returns whether the turn's play is done, with no choice left to ask."""
    player = mover(state)
    if kind == PLACING:
        card = _take_from_hand(state, card)
        if has(MODES, card):
            place_mode(state, card, stone)
        else:
            place(state, player, card, stone)
    elif kind in (MOVING, DISCARDING):
        ruse = ruse_in_play(state)
        card = card_with_face(state, card, ruse_targets(state, ruse))
        lift(state, ruse_victim(state, ruse), card)
        if kind == MOVING:
            place(state, player, card, stone)
        else:
            state.discard |= 1 << card
    elif kind == PLAYING_RUSE:
        state.discard |= 1 << _take_from_hand(state, card)
        if card != RECRUITER:
            state.phase = STRATEGIST_CHOICE + card - STRATEGIST
            return False
        state.phase, state.pending = RECRUITER_DRAW, RECRUITER_DRAWS
    elif kind == DRAWING:
        draw(state, player, card)
        state.pending -= 1
    elif kind == RETURNING:
        bury(state, player, card_with_face(state, card, state.hands[player]))
        state.pending -= 1
    if state.phase == RECRUITER_DRAW:
        _go_on_recruiting(state)
    return state.pending == 0


@kernel
def _take_from_hand(state: State, card_face: int) -> int:
    player = mover(state)
    card = card_with_face(state, card_face, state.hands[player])
    state.hands[player] ^= 1 << card
    state.tactics_played[player] += card >= CLAN_CARDS
    state.joker_played[player] |= card_face == JOKER
    return card


@kernel
def _go_on_recruiting(state: State) -> None:
    while state.pending and _draw_unasked(state):
        state.pending -= 1
    if not state.pending:
        state.phase, state.pending = RECRUITER_RETURN, min(RECRUITER_RETURNS, count(state.hands[state.to_move]))


@kernel
def _draw_unasked(state: State) -> bool:
    """Draw from the only deck that has cards, if any. Returns False, and draws nothing, when both have."""
    if state.deck_sizes[CLAN_DECK] and state.deck_sizes[TACTIC_DECK]:
        return False
    for deck in range(2):
        if state.deck_sizes[deck]:
            draw(state, mover(state), deck)
    return True


@kernel
def _claim(state: State) -> int:
    """Claim all that the mover can. Returns how that wins the round, or `UNFINISHED`."""
    player = mover(state)
    stones = claimable_stones(state, player)
    state.claimed_this_turn = stones != 0
    state.owned[player] |= stones
    state.claims[player] += count(stones)
    return victory(state.owned[player] + 0)


@kernel
def _end_round(state: State, movers_victory: int) -> None:
    """Score a round that the mover has won or, given `UNFINISHED`, that has ended in stalemate."""
    winner = mover(state) if movers_victory != UNFINISHED else _leader(stones_held(state, 0), stones_held(state, 1))
    for player in range(2):
        flat_rate = state.publisher_scoring and player == winner
        state.points[player] += PUBLISHER_WIN_POINTS if flat_rate else stones_held(state, player)
    state.rounds_played += 1
    if state.rounds_played >= state.rounds:
        finish(state)
    else:
        state.opener = 1 - state.opener
        start_round(state)


@kernel
def _leader(first: int, second: int) -> int:
    return NOBODY if first == second else 0 if first > second else 1

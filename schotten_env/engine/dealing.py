"""Starting games and rounds, and moving cards between the decks and the hands."""

import numpy as np

from schotten_env.compiling import kernel
from schotten_env.engine.bits import count, has, pop_lowest
from schotten_env.engine.cards import CARDS, CLAN_CARDS, CLAN_DECK, TACTIC_DECK, cards_of, deck_of
from schotten_env.engine.rng import Key, fold_in, randint, shuffle
from schotten_env.engine.state import NOBODY, PLAY, RANDOM_PLAYER, STATE, STONES, UNFINISHED, State, States, full_hand

# A position for games to begin from, and the set of its cards that change places from game to game.
START = np.dtype([("state", STATE), ("unknown", np.int64)], align=True)

# A game's seed is spent by counter: one for each round from 0, and these.
_OPENER_COUNTER = 100
_NEXT_GAME_COUNTER = 101
_START_COUNTER = 99


@kernel
def start_game(state: State) -> None:
    """Begin the game that `state.seed` and the rule options describe."""
    state.points[0] = state.points[1] = state.claims[0] = state.claims[1] = state.rounds_played = 0
    state.winner, state.ending = NOBODY, UNFINISHED
    at_random = state.first_player == RANDOM_PLAYER
    state.opener = randint(state.seed, _OPENER_COUNTER, 2) if at_random else state.first_player
    start_round(state)


@kernel
def begin(states: States, game: int, start: States) -> None:
    """`start_game`, unless `start` holds a `START` to begin from. The game keeps its own seed and rule options."""
    state = states[game]
    if not len(start):
        start_game(state)
        return
    kept = state.seed, state.expert, state.rounds, state.publisher_scoring
    states[game] = start[0].state
    state.seed, state.expert, state.rounds, state.publisher_scoring = kept
    for deck in range(2):
        _deal_afresh(state, deck, start[0].unknown & cards_of(deck))


@kernel
def _deal_afresh(state: State, deck: int, unknown: int) -> None:
    """Share out these cards of one deck at random, among the places that they have now."""
    key, left = fold_in(fold_in(state.seed, _START_COUNTER), deck), unknown
    for player in range(2):
        places = count(state.hands[player] & unknown)
        state.hands[player] &= ~unknown
        for _ in range(places):
            card, left = _pop_any(left, key)
            state.hands[player] |= 1 << card
    for place in range(state.deck_sizes[deck]):
        if has(unknown, state.decks[deck, place] + 0):
            state.decks[deck, place], left = _pop_any(left, key)


@kernel
def _pop_any(cards: int, key: Key) -> tuple[int, int]:
    card, rest = 0, cards
    for _ in range(1 + randint(key, count(cards), count(cards))):
        card, rest = pop_lowest(rest)
    return card, cards ^ 1 << card


@kernel
def next_seed(seed: Key) -> Key:
    """The seed of the game that follows, in an environment that is not seeded again."""
    return fold_in(seed, _NEXT_GAME_COUNTER)


@kernel
def start_round(state: State) -> None:
    clear_table(state)
    state.to_move = state.opener
    round_seed = fold_in(state.seed, state.rounds_played + 0)
    state.deck_sizes[CLAN_DECK] = CLAN_CARDS
    state.deck_sizes[TACTIC_DECK] = CARDS - CLAN_CARDS if state.tactics else 0
    for deck in range(2):
        size = state.deck_sizes[deck] + 0
        for place in range(size):
            state.decks[deck, place] = deck * CLAN_CARDS + place
        shuffle(state.decks[deck], 0, size, fold_in(round_seed, deck))
    for dealt in range(2 * full_hand(state)):
        draw(state, dealt % 2, CLAN_DECK)


@kernel
def clear_table(state: State) -> None:
    """Forget the round: no card is anywhere."""
    for player in range(2):
        state.hands[player] = state.owned[player] = state.complete[player] = state.completed_first[player] = 0
        state.tactics_played[player] = state.joker_played[player] = 0
        state.buried[player, CLAN_DECK] = state.buried[player, TACTIC_DECK] = 0
        for stone in range(STONES):
            state.sides[player, stone] = 0
    for card in range(CARDS):
        state.play_order[card] = 0
    state.discard = state.on_table = state.blind = state.mud = 0
    state.pending = state.quiet_passes = state.claimed_this_turn = 0
    state.last_action = state.lifted = NOBODY
    state.phase = PLAY


@kernel
def draw(state: State, player: int, deck: int) -> None:
    left = state.deck_sizes[deck] - 1
    state.deck_sizes[deck] = left
    state.hands[player] |= 1 << state.decks[deck, left]
    for burier in range(2):
        state.buried[burier, deck] = min(state.buried[burier, deck], left)


@kernel
def bury(state: State, player: int, card: int) -> None:
    """Put a card from the player's hand at the bottom of its own deck."""
    deck = deck_of(card)
    for place in range(state.deck_sizes[deck], 0, -1):
        state.decks[deck, place] = state.decks[deck, place - 1]
    state.decks[deck, 0] = card
    state.deck_sizes[deck] += 1
    state.buried[player, deck] += 1
    state.hands[player] ^= 1 << card

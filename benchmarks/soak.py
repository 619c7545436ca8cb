"""Play a great many random tactic games, and check the engine at every decision.

    python benchmarks/soak.py [--games 1000000] [--seed 0]

Every game must end, each card must always be in exactly one place, and the mover's mask must never be empty.
Half of the games use the expert variant.
"""

import argparse
import collections
import time

import numba
import numpy as np

from schotten_env.compiling import kernel
from schotten_env.engine.actions import TACTIC_ACTIONS
from schotten_env.engine.bits import count
from schotten_env.engine.cards import BLIND, CARDS, MUD
from schotten_env.engine.dealing import start_game
from schotten_env.engine.legality import MAX_MOVES, list_moves
from schotten_env.engine.observing import write_mask
from schotten_env.engine.rng import fold_in, randint
from schotten_env.engine.state import ENDING_NAMES, OVER, STONES, State, States, blank_states, mover
from schotten_env.engine.turns import apply
from schotten_env.rules import Rules
from schotten_env.type_aliases import Bytes, Integers

FAULTS = ("none", "a card is lost or in two places", "the mover's mask lacks a move", "the game does not end")
VALID, MISPLACED_CARD, EMPTY_MASK, ENDLESS = range(len(FAULTS))
MAX_DECISIONS = 300  # every card played, with a draw and a pass for each, comes to less
CHUNK = 10_000


@kernel
def each_card_is_in_one_place(state: State) -> bool:
    found = state.hands[0] | state.hands[1] | state.discard | (state.blind != 0) << BLIND | (state.mud != 0) << MUD
    places = count(state.hands[0]) + count(state.hands[1]) + count(state.discard)
    places += count(state.blind) + count(state.mud)
    for row in range(2):
        for stone in range(STONES):
            found |= state.sides[row, stone]
            places += count(state.sides[row, stone])
        for place in range(state.deck_sizes[row]):
            found |= 1 << state.decks[row, place]
        places += state.deck_sizes[row]
    return count(found) == places == CARDS


@kernel
def play_randomly(state: State, mask: Bytes, moves: Integers) -> tuple[int, int]:
    """The first fault, or `VALID`, and the decisions made until then."""
    key = fold_in(state.seed, -1)
    for step in range(MAX_DECISIONS):
        if not each_card_is_in_one_place(state):
            return MISPLACED_CARD, step
        if state.phase == OVER:
            return VALID, step
        choices = list_moves(state, moves)
        if not choices:
            return EMPTY_MASK, step
        action = moves[randint(key, step, choices)]
        mask[action] = 0
        write_mask(state, mover(state), mask, moves)
        if not mask[action]:
            return EMPTY_MASK, step
        apply(state, action)
    return ENDLESS, MAX_DECISIONS


# Not cached: Numba would miss an edit to the engine, and check yesterday's.
@numba.njit
def play_games(states: States, deal: bool) -> Integers:
    """[games, 2]: each game's fault and decisions."""
    results = np.empty((len(states), 2), np.int64)
    mask, moves = np.zeros(TACTIC_ACTIONS, np.int8), np.empty(MAX_MOVES, np.int64)
    for game in range(len(states)):
        if deal:
            start_game(states[game])
        results[game, 0], results[game, 1] = play_randomly(states[game], mask, moves)
    return results


def soak(games: int, seed: int = 0) -> collections.Counter[str]:
    """How many games ended in each way, and their decisions. Exits at the first fault."""
    totals: collections.Counter[str] = collections.Counter()
    for start in range(seed, seed + games, CHUNK):
        seeds = np.arange(start, min(start + CHUNK, seed + games))
        states = blank_states(len(seeds), Rules(tactics=True))
        states["seed"], states["expert"] = seeds, seeds % 2
        faults, decisions = play_games(states, True).T
        for game in np.flatnonzero(faults):
            raise SystemExit(f"Seed {seeds[game]}, after {decisions[game]} decisions: {FAULTS[faults[game]]}.")
        totals.update(ENDING_NAMES[ending] for ending in states["ending"])
        totals["decisions"] += int(decisions.sum())
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--games", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0, help="of the first game; the others follow it")
    arguments = parser.parse_args()
    if arguments.games < 1 or not 0 <= arguments.seed < 2**63 - arguments.games:
        parser.error("--games must be at least 1, and the seeds from 0 to 2**63")
    started = time.perf_counter()
    totals = soak(arguments.games, arguments.seed)
    decisions, seconds = totals.pop("decisions"), time.perf_counter() - started
    print(f"{arguments.games:,} games and {decisions:,} decisions in {seconds:.0f} s, with no fault.")
    print("Endings:", ", ".join(f"{ending} {games:,}" for ending, games in totals.most_common()))


if __name__ == "__main__":
    main()

"""Our solver against OpenSpiel's CFR+ on our adapter, and the adapter's own speed, on one core.

    python benchmarks/solver.py [--start small] [--tolerance 1e-3]

Both solvers are timed from the start's name to the tolerance. OpenSpiel's is its C++ one, on a cached tree, and the
time that it takes to measure its NashConv is left out. Ours includes that.
"""

import argparse
import random
import time
from collections.abc import Callable

from timing import print_table, race, use_one_core

GAMES = 50


def ours(start: str, tolerance: float) -> tuple[float, int]:
    from schotten_env import Rules
    from training.exact.sequence_form import SequenceForm
    from training.exact.solving import solution_of

    started = time.process_time()
    solution = solution_of(SequenceForm(Rules(start=start)), tolerance, progress=False)
    return time.process_time() - started, solution.iterations


def theirs(start: str, tolerance: float) -> tuple[float, int]:
    import pyspiel

    from schotten_env.openspiel import load_game

    started = time.process_time()
    tree = pyspiel.load_game(f"cached_tree(game={load_game(start=start)})")
    solver = pyspiel.CFRPlusSolver(tree)
    seconds, iterations = time.process_time() - started, 0
    while not iterations or pyspiel.nash_conv(tree, solver.average_policy()) > tolerance:
        started = time.process_time()
        solver.evaluate_and_update_policy()
        seconds, iterations = seconds + time.process_time() - started, iterations + 1
    return seconds, iterations


def random_games(name: str) -> Callable[[], int]:
    import pyspiel

    game, dice = pyspiel.load_game(name), random.Random(0)

    def play() -> int:
        for _ in range(GAMES):
            state = game.new_initial_state()
            while not state.is_terminal():
                if state.is_chance_node():
                    state.apply_action(dice.choices(*zip(*state.chance_outcomes(), strict=True))[0])
                else:
                    state.apply_action(dice.choice(state.legal_actions()))
        return GAMES

    return play


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--start", default="small")
    parser.add_argument("--tolerance", type=float, default=1e-3)
    options = parser.parse_args()
    print(use_one_core(), end="\n\n")
    ours(options.start, 1)  # which compiles
    solvers = {"Ours": ours(options.start, options.tolerance), "OpenSpiel": theirs(options.start, options.tolerance)}
    rows = [
        [name, f"{iterations}", f"{seconds:.3f}", f"{seconds / solvers['Ours'][0]:,.0f}x"]
        for name, (seconds, iterations) in solvers.items()
    ]
    print_table(["Solver", "Iterations", "CPU seconds", "Time"], rows)

    import open_spiel.python.games  # noqa: F401  (which registers the peer)

    speeds = race({name: random_games(name) for name in ("python_schotten_totten", "python_block_dominoes")}, 4)
    print_table(["Game", "Random games a second"], [[f"`{name}`", f"{speed:,.0f}"] for name, speed in speeds.items()])


if __name__ == "__main__":
    main()

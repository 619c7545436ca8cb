"""What the tape gains over PyTorch, on one core, with the champion's network.

python benchmarks/tape.py [--seconds 6]
"""

import argparse
from collections.abc import Callable

from timing import print_table, race, use_one_core

GAMES = 1024


def runners(taped: bool) -> dict[str, Callable[[], int]]:
    import torch
    from environments import positions

    import training
    from training.agents.loading import network_of
    from training.config.loading import load_config
    from training.ppo.learner import Learner

    agent, obs = training.load_agent("champion-v2"), positions(GAMES)
    rows = [{key: column[game] for key, column in obs.items()} for game in range(100)]
    learner = Learner(load_config("champion", {"ppo.games": 96}), torch.device("cpu"))
    network_of(agent).is_private = learner.policy.is_private = taped

    def update() -> int:
        before = learner.step
        learner.update(0.5)
        return learner.step - before

    return {
        "One move": lambda: len([agent.act(row) for row in rows]),
        f"Moves in {GAMES:,} games": lambda: len(agent.act_batch(obs)),
        "Steps of training": update,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=6, help="how long each comparison is timed")
    seconds, rows = parser.parse_args().seconds, []
    print(use_one_core(), end="\n\n")
    with_tape, in_torch = runners(True), runners(False)
    for work in with_tape:
        ours, plain = race({"tape": with_tape[work], "torch": in_torch[work]}, seconds).values()
        rows.append([work, f"{ours:,.0f}", f"{plain:,.0f}", f"{ours / plain:.2f}x"])
    print_table(["Work", "A second, with the tape", "In PyTorch", "Ratio"], rows)


if __name__ == "__main__":
    main()

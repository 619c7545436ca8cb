"""OpenSpiel's CFR+ and Deep CFR on a small game, beside our champion, all judged by OpenSpiel's own NashConv.

python examples/openspiel_cfr.py --start small
"""

import argparse
from typing import Any

import pyspiel
import torch
from open_spiel.python import policy
from open_spiel.python.pytorch import deep_cfr

import schotten_env.openspiel


def nash_conv(tree: Any, action_probabilities: Any) -> float:
    def over_legal_moves(state: Any) -> dict[int, float]:  # Deep CFR's network leaves a little on the others
        chances = action_probabilities(state)
        return {action: chance / sum(chances.values()) for action, chance in chances.items()}

    table = policy.tabular_policy_from_callable(tree, over_legal_moves)
    return pyspiel.nash_conv(tree, policy.python_policy_to_pyspiel_policy(table))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--start", default="small")
    parser.add_argument("--iterations", type=int, default=40, help="of each learner")
    options = parser.parse_args(arguments)
    torch.set_num_threads(1)

    game = pyspiel.load_game("python_schotten_totten", {"start": options.start})
    tree = pyspiel.load_game(f"cached_tree(game={game})")  # so that Python is asked about each history only once

    champion = schotten_env.openspiel.as_policy("champion", game)
    print(f"champion: NashConv {nash_conv(tree, champion.action_probabilities):.4f}")

    solver = pyspiel.CFRPlusSolver(tree)
    for _ in range(options.iterations):
        solver.evaluate_and_update_policy()
    print(f"CFR+: NashConv {pyspiel.nash_conv(tree, solver.average_policy()):.4f}")

    learner = deep_cfr.DeepCFRSolver(
        game,
        policy_network_layers=(64,),
        advantage_network_layers=(64,),
        num_iterations=options.iterations,
        num_traversals=100,
        learning_rate=2e-3,
        batch_size_advantage=256,
        batch_size_strategy=256,
        memory_capacity=50_000,
        policy_network_train_steps=2000,
        advantage_network_train_steps=100,
        reinitialize_advantage_networks=False,
    )
    learner.solve()
    with torch.no_grad():
        print(f"Deep CFR: NashConv {nash_conv(tree, learner.action_probabilities):.4f}")


if __name__ == "__main__":
    main()

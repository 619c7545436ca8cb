"""What are tactic cards worth? An agent plays a copy of itself that never draws one by choice.

python examples/tactic_value.py champion --games 4000
"""

import argparse
from typing import Any

import numpy as np

import schotten_env
import training

DRAW_TACTIC = schotten_env.parse_move("draw tactic")


class NeverDrawsTactics:
    """Hides `draw tactic` from an agent. It is offered only beside `draw clan`, so a move is always left."""

    def __init__(self, agent: Any) -> None:
        self.agent = agent

    def act(self, obs: dict[str, np.ndarray]) -> int:
        return self.agent.act(without_tactic_draws(obs))

    def act_batch(self, obs: dict[str, np.ndarray]) -> np.ndarray:
        return self.agent.act_batch(without_tactic_draws(obs))


def without_tactic_draws(obs: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    mask = obs["action_mask"].copy()
    mask[..., DRAW_TACTIC] = 0
    return {"observation": obs["observation"], "action_mask": mask}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", nargs="?", default="champion")
    parser.add_argument("--games", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)
    abstainer = NeverDrawsTactics(training.load_agent(options.agent, seed=options.seed, tactics=True))
    [result] = training.evaluate(options.agent, [abstainer], options.games, options.seed, tactics=True)
    low, high = result["ci95"]
    print(f"{result['agent']} against a copy that never draws a tactic card by choice, {result['games']:,} games:")
    print(f"{result['score']:.1%} (95% interval {low:.1%} to {high:.1%})")


if __name__ == "__main__":
    main()

"""The wiring for RLlib: an environment that passes its pre-check, and an RLModule that respects the mask.

python examples/rllib_wiring.py

This script checks both without starting Ray, and trains nothing.
"""

import numpy as np
import torch
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.rllib.utils.pre_checks.env import check_multiagent_environments

import schotten_env
import training


def make_env(config=None) -> PettingZooEnv:
    """For `ray.tune.register_env`. The pre-check acts without the mask, so an illegal action must not raise."""
    return PettingZooEnv(schotten_env.env(view="features", illegal_action="forfeit"))


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    """For `config.rl_module(rl_module_spec=RLModuleSpec(MaskedModule))`."""

    def setup(self) -> None:
        self.scorer = training.MoveScorer()

    def _forward(self, batch, **kwargs):
        return {Columns.ACTION_DIST_INPUTS: self.scorer(**batch[Columns.OBS])[0]}

    def compute_values(self, batch, embeddings=None):
        return self.scorer(**batch[Columns.OBS])[1]


if __name__ == "__main__":
    env = make_env()
    check_multiagent_environments(env)
    module = RLModuleSpec(MaskedModule, env.get_observation_space("player_0"), env.get_action_space("player_0")).build()
    (obs, _), over, moves = env.reset(seed=0), {"__all__": False}, 0
    while not over["__all__"]:
        [(player, seen)] = obs.items()
        batch = {Columns.OBS: {key: torch.from_numpy(array[np.newaxis]) for key, array in seen.items()}}
        logits = module.forward_exploration(batch)[Columns.ACTION_DIST_INPUTS]
        action = module.get_exploration_action_dist_cls().from_logits(logits).sample().item()
        obs, _, over, _, info = env.step({player: action})
        moves += 1
    ending = schotten_env.ENDING_NAMES[info[player]["ending"]]
    print(f"The pre-check passed, and the masked module played a game of {moves} moves. It ended by {ending}.")

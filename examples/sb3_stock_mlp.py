"""MaskablePPO with its stock `MlpPolicy`, which shares no weights among moves and so needs all the help there is.

python examples/sb3_stock_mlp.py [--steps 600000] [--view features|cards] [--all-columns]

The recipe: a reward for stones, an opponent whose share of random moves follows the learner's results, and in the
feature view only two columns of each move.
"""

import argparse
import time

import gymnasium as gym
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnvWrapper

import schotten_env
import training
from training import sb3

COLUMNS = ["fit", "round_gain"]
LESSON = 16_384  # steps between changes of the opponent

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=600_000)
parser.add_argument("--view", choices=["features", "cards"], default="features")
parser.add_argument("--all-columns", action="store_true", help="the feature view as it comes")
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
torch.set_num_threads(1)  # the network is small, and threads that wait for each other crawl on a busy machine
narrow = args.view == "features" and not args.all_columns

moves = schotten_env.observation_layout(view="features")["moves"]
places = np.arange(moves.slice.start, moves.slice.stop).reshape(moves.shape)
kept = places[:, [moves.columns.index(name) for name in COLUMNS]].ravel()


class FewColumns(VecEnvWrapper):
    def __init__(self, env) -> None:
        super().__init__(env, gym.spaces.Box(-np.inf, np.inf, kept.shape))

    def reset(self):
        return self.venv.reset()[:, kept]

    def step_wait(self):
        observations, *rest = self.venv.step_wait()
        return observations[:, kept], *rest


def choose(obs):
    return model.predict(obs["observation"][:, kept], action_masks=obs["action_mask"], deterministic=True)[0]


env = sb3.make_vec_env(64, view=args.view, reward="stones", opponent="random")
env = FewColumns(env) if narrow else env
settings = {"n_steps": 64, "batch_size": 512, "n_epochs": 4, "gamma": 1.0, "gae_lambda": 0.8, "learning_rate": 1e-3}
layers = {"net_arch": {"pi": [256], "vf": [64]}}
model = MaskablePPO("MlpPolicy", env, seed=args.seed, stats_window_size=500, policy_kwargs=layers, **settings)
noise, started = 1.0, time.perf_counter()
while model.num_timesteps < args.steps:
    model.learn(LESSON, reset_num_timesteps=False)
    noise = np.clip(noise + (-0.05 if np.mean(model.ep_success_buffer) > 0.4 else 0.05), 0, 1)
    env.unwrapped.set_opponent(f"noisy:{noise:.2f}:heuristic")
seconds = time.perf_counter() - started

agent = schotten_env.FeatureAgent(choose) if narrow else sb3.as_agent(model)
[result] = training.evaluate(agent, ["heuristic"], seed=args.seed)
print(f"Trained for {model.num_timesteps:,} steps in {seconds:.0f} s.")
print("Against {opponent}: {score:.1%} (95% interval {ci95[0]:.1%} to {ci95[1]:.1%})".format_map(result))

"""Train sb3-contrib's MaskablePPO on the Gymnasium environment, then play it.

python examples/sb3_maskable_ppo.py [--steps 100000] [--opponent random]
"""

import argparse

import gymnasium as gym
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.env_util import make_vec_env

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=100_000)
parser.add_argument("--opponent", default="random")
arguments = parser.parse_args()


def make_env() -> gym.Env:
    """MaskablePPO asks `action_masks()` for the mask, so its network needs only the array."""
    env = gym.make("schotten_env:SchottenTotten-v0", opponent=arguments.opponent, illegal_action="raise")
    return gym.wrappers.TransformObservation(env, lambda obs: obs["observation"], env.observation_space["observation"])


model = MaskablePPO("MlpPolicy", make_vec_env(make_env, n_envs=8), n_steps=128, batch_size=256, gamma=1.0, seed=0)
model.learn(arguments.steps)

reward, _ = evaluate_policy(model, make_vec_env(make_env, n_envs=8, seed=1000), n_eval_episodes=96)
print(f"Score against {arguments.opponent} after {model.num_timesteps} steps: {(reward + 1) / 2:.0%}")

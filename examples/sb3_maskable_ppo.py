"""sb3-contrib's MaskablePPO with our policy class, on the feature view.

python examples/sb3_maskable_ppo.py [--steps 200000] [--tactics] [--defaults] [--save model.zip]
"""

import argparse
import time

from sb3_contrib import MaskablePPO

import training
from training import sb3

TUNED = {"n_steps": 64, "batch_size": 512, "n_epochs": 2, "gamma": 1.0, "gae_lambda": 0.8, "learning_rate": 2e-3}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=200_000)
parser.add_argument("--opponent", default="heuristic")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--tactics", action="store_true")
parser.add_argument("--defaults", action="store_true", help="SB3's own learning settings")
parser.add_argument("--save", help="then: schotten play py:training.sb3:make_agent:model.zip")
args = parser.parse_args()

games, settings = (2, {}) if args.defaults else (64, TUNED)  # either way, an update after 4,096 steps
env = sb3.make_vec_env(games, opponent=args.opponent, tactics=args.tactics)
model = MaskablePPO(sb3.ScorerPolicy, env, seed=args.seed, **settings)
started = time.perf_counter()
model.learn(args.steps)
seconds = time.perf_counter() - started
if args.save:
    model.save(args.save)

[result] = training.evaluate(sb3.as_agent(model), [args.opponent], seed=args.seed)
print(f"Trained for {model.num_timesteps:,} steps in {seconds:.0f} s.")
print("Against {opponent}: {score:.1%} (95% interval {ci95[0]:.1%} to {ci95[1]:.1%})".format_map(result))

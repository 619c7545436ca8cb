"""The trainer's speed against sb3-contrib's MaskablePPO, its gain from a second process, and how soon each learns.

    python benchmarks/trainer.py [--only speed hook workers memory learning peer-learning] [--peer-seconds 600]

Needs the `benchmarks` extra. For `speed`, both train the same MLP with Adam, for one epoch over every step that they
collect, in minibatches of the same size. MaskablePPO faces the cheapest opponent, `random`.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from timing import print_table, race, use_one_core

ENVS, ROLLOUT_STEPS, MINIBATCH = 64, 128, 512
LEARNING_SECONDS = 30
EVALUATION_GAMES = 2000
PEAK_MEMORY = """
import resource, sys, training
training.train("quick", sys.argv[1], {"total_steps": sys.argv[2]}, progress=False)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 976.6))
"""


def maskable_ppo(opponent: str, **settings: Any) -> Any:
    import gymnasium as gym
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

    from training.networks.mlp import MLP

    class Body(BaseFeaturesExtractor):
        def __init__(self, space: gym.spaces.Box) -> None:
            super().__init__(space, features_dim=256)
            self.body = MLP(space.shape[0], 1).body

        def forward(self, observations: Any) -> Any:
            return self.body(observations.log1p())

    def make_env() -> gym.Env:
        env = gym.make("schotten_env:SchottenTotten-v0", opponent=opponent)
        return gym.wrappers.TransformObservation(env, lambda o: o["observation"], env.observation_space["observation"])

    network = {"features_extractor_class": Body, "net_arch": []}
    envs = make_vec_env(make_env, n_envs=ENVS)
    return MaskablePPO(
        "MlpPolicy", envs, n_steps=ROLLOUT_STEPS, batch_size=MINIBATCH, gamma=1.0, policy_kwargs=network, **settings
    )


def compare_speed(_arguments: argparse.Namespace) -> None:
    import torch

    from training.config.loading import load_config
    from training.ppo.learner import Learner

    ppo = {"games": ENVS, "rollout_steps": ROLLOUT_STEPS, "minibatch": MINIBATCH, "epochs": 1, "sample_share": 1}
    peer = maskable_ppo("random", n_epochs=1)

    def ours(precision: str) -> Callable[[], int]:
        learner = Learner(load_config("mlp", {"ppo": ppo, "precision": precision}), torch.device("cpu"))

        def run() -> int:
            learner.update(0)
            return ENVS * ROLLOUT_STEPS

        return run

    def run_peer() -> int:
        peer.learn(ENVS * ROLLOUT_STEPS, reset_num_timesteps=False)
        return ENVS * ROLLOUT_STEPS

    speeds = race({"float32": ours("float32"), "auto": ours("auto"), "peer": run_peer}, seconds=12)
    theirs = speeds.pop("peer")
    rows = [
        [f"Training the MLP, `precision: {name}`", f"{speed:,.0f}", f"{theirs:,.0f}", f"{speed / theirs:.1f}x"]
        for name, speed in speeds.items()
    ]
    print_table(["Work", "Steps a second", "MaskablePPO's", "Ratio"], rows)


def unchanged_loss(batch: Any) -> Any:
    return batch.ppo_loss


def compare_hook(_arguments: argparse.Namespace) -> None:
    import torch

    from training.config.loading import load_config
    from training.ppo.learner import Learner

    def updates(loss: str | None) -> Callable[[], int]:
        learner = Learner(load_config("quick", {"ppo.loss": loss, "workers": 1}), torch.device("cpu"))

        def run() -> int:
            before = learner.step
            learner.update(0)
            return learner.step - before

        return run

    hooked, plain = race({"hook": updates("__main__:unchanged_loss"), "plain": updates(None)}, seconds=20).values()
    row = ["Training `quick`", f"{hooked:,.0f}", f"{plain:,.0f}", f"{hooked / plain:.2f}x"]
    print_table(["Work", "Steps a second, with a `ppo.loss` that changes nothing", "Without", "Ratio"], [row])


def train_quick(folder: str, **overrides: Any) -> list[dict[str, float]]:
    """Train `quick` for a time, and return its metrics."""
    import training

    run = training.train("quick", folder, {"total_steps": 10**9, **overrides}, progress=False)
    return [json.loads(line) for line in (run / "metrics.jsonl").read_text(encoding="utf-8").splitlines()]


def compare_workers(_arguments: argparse.Namespace) -> None:
    speeds = []
    for workers in (1, 2):
        with tempfile.TemporaryDirectory() as folder:
            metrics = train_quick(folder, workers=workers, max_seconds=15)
        speeds.append(statistics.median(row["steps_per_second"] for row in metrics))
    row = ["Training `quick`", *(f"{speed:,.0f}" for speed in speeds), f"{speeds[1] / speeds[0]:.2f}x"]
    print_table(["Work", "Steps a second, one process", "Two processes", "Ratio"], [row])


def show_memory(_arguments: argparse.Namespace) -> None:
    """Needs the `resource` module, which Windows lacks."""
    rows = []
    for steps in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-c", PEAK_MEMORY, str(Path(folder, "run")), str(steps)]
            peak = float(subprocess.run(command, check=True, capture_output=True).stdout)
        rows.append([f"{steps:,}", f"{peak:,.0f} MB"])
    print_table(["Steps of `quick`", "Peak memory of the first process"], rows)


def score_row(name: str, agent: Any, seconds: float, steps: float) -> list[str]:
    import training

    (result,) = training.evaluate(agent, ["heuristic"], games=EVALUATION_GAMES, progress=False)
    low, high = result["ci95"]
    return [name, f"{seconds:.0f} s", f"{steps:,.0f}", f"{result['score']:.1%} ({low:.1%} to {high:.1%})"]


def print_scores(rows: list[list[str]]) -> None:
    print_table(["Learner", "Training", "Steps", f"Against `heuristic`, {EVALUATION_GAMES:,} games"], rows)


def show_learning(_arguments: argparse.Namespace) -> None:
    rows = []
    for seed in range(3):
        with tempfile.TemporaryDirectory() as folder:
            last = train_quick(folder, seed=seed, workers=1, max_seconds=LEARNING_SECONDS - 1)[-1]
            rows.append(score_row(f"Pair network, seed {seed}", folder, last["elapsed_seconds"], last["step"]))
    print_scores(rows)


def show_peer_learning(arguments: argparse.Namespace) -> None:
    class Peer:
        def act_batch(self, obs: Any) -> Any:
            return model.predict(obs["observation"], action_masks=obs["action_mask"], deterministic=True)[0]

        act = act_batch

    model, start = maskable_ppo("heuristic", n_epochs=2, learning_rate=1e-3, seed=0), time.perf_counter()
    while time.perf_counter() - start < arguments.peer_seconds:
        model.learn(ENVS * ROLLOUT_STEPS, reset_num_timesteps=False)
    print_scores([score_row("MaskablePPO, MLP", Peer(), time.perf_counter() - start, model.num_timesteps)])


def main() -> None:
    on_two_cores = {"workers": compare_workers, "memory": show_memory}
    on_one_core = {
        "speed": compare_speed,
        "hook": compare_hook,
        "learning": show_learning,
        "peer-learning": show_peer_learning,
    }
    tables = on_two_cores | on_one_core
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=tables, default=list(tables), help="which tables to print")
    parser.add_argument("--peer-seconds", type=float, default=600, help="how long MaskablePPO learns")
    arguments = parser.parse_args()
    for name in [name for name in tables if name in arguments.only]:
        if name in on_one_core:
            print(use_one_core(), end="\n\n")
            import torch

            from training.malloc import keep_freed_memory

            torch.set_num_threads(1)
            keep_freed_memory()  # as the `schotten` program does
        tables[name](arguments)


if __name__ == "__main__":
    main()

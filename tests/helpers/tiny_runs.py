"""Training runs that take a moment, and ways to look at what they wrote."""

import json

import safetensors.torch
import torch

import training
from training.config.loading import load_config
from training.config.schema import SHIPPED_MLP

UPDATE = 128  # steps in an update of one process
TINY = {
    "total_steps": 6 * UPDATE,
    "device": "cpu",
    "network": {"custom": SHIPPED_MLP, "options": {"width": 8, "layers": 1}},
    "ppo": {"games": 8, "rollout_steps": 16, "minibatch": 32},
    "evaluation": {"every": 3 * UPDATE, "games": 20, "opponent": "random"},
    "checkpoints": {"every": 2 * UPDATE},
}


def train_tiny(out, overrides=None, **options):
    return training.train(TINY, out, overrides, **options)


def tiny_config(overrides=None):
    return load_config(TINY, overrides)


def metrics(run_dir):
    return [json.loads(line) for line in (run_dir / "metrics.jsonl").read_text(encoding="utf-8").splitlines()]


def steps(run_dir):
    return [row["step"] for row in metrics(run_dir)]


def tensors(run_dir, name="latest"):
    return safetensors.torch.load((run_dir / f"{name}.safetensors").read_bytes())


def same_tensors(one, other):
    return one.keys() == other.keys() and all(torch.equal(one[name], other[name]) for name in one)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}

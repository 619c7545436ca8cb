"""Trying a user's network on all that a run will ask of it, so that the run fails now and not at its first save."""

import tempfile
from pathlib import Path
from typing import Any

import torch

from schotten_env.errors import SchottenError
from training.checkpoint import LATEST, load_policy, save_policy
from training.config.loading import load_config
from training.config.schema import Config
from training.ppo.learner import Learner

_BRIEF: dict[str, Any] = {
    "games": 4,
    "rollout_steps": 8,
    "epochs": 1,
    "sample_share": 1,
    "minibatch": 32,
    "loss": None,
    "magnet": {},
}


def rehearse(config: Config, device: torch.device) -> None:
    """A tiny update, and a checkpoint that is written and read again."""
    pool = {"share": 0.5, "past": 1} if config.opponents.past else {}
    settings = config.model_dump(include={"seed", "precision", "start", "rules", "network", "ppo"})
    brief = load_config(Config(**settings), {"ppo": _BRIEF, "opponents": pool})
    doing = "built"
    try:
        learner = Learner(brief, device)
        _refuse_odd_state(learner.policy)
        doing = "trained"
        learner.update(0)
        doing = "saved and loaded"
        with tempfile.TemporaryDirectory() as folder:
            save_policy(path := Path(folder, LATEST), learner.policy)
            load_policy(path, trust_code=True)
    except Exception as error:
        if isinstance(error, SchottenError) and doing == "built":
            raise
        cause = f"{type(error).__name__}: {error!s:.300}"
        raise SchottenError(f"The network {config.network.custom} cannot be {doing}. {cause}") from error


def _refuse_odd_state(policy: torch.nn.Module) -> None:
    for name, value in policy.state_dict().items():
        if not isinstance(value, torch.Tensor) or value.layout != torch.strided:
            raise SchottenError(
                f"A checkpoint holds only dense tensors, and the network's '{name.removeprefix('network.')}' is none. "
                "Make it one, or keep it out of the state_dict, as register_buffer(..., persistent=False) does."
            )

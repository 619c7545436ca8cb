"""Trying a user's network on all that a run will ask of it, so that the run fails now and not at its first save."""

import tempfile
from pathlib import Path
from typing import Any

import torch

from schotten_env.errors import SchottenError
from training.checkpoint import LATEST, load_policy, save_policy
from training.config.loading import load_config
from training.config.schema import Config
from training.networks import sample_inputs
from training.networks.custom import TRIAL_ROWS
from training.networks.policy import Policy
from training.ppo.learner import Learner
from training.torch_state import seeded_globally

_BRIEF: dict[str, Any] = {
    "games": 4,
    "rollout_steps": 8,
    "epochs": 1,
    "sample_share": 1,
    "minibatch": 32,
    "loss": None,
    "magnet": {},
}


class _HiddenState(SchottenError):
    pass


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
        _refuse_hidden_state(learner.policy)
        learner.update(0)
        _refuse_hidden_state(learner.policy)  # which a last layer of zeros would have hidden
        doing = "saved and loaded"
        with tempfile.TemporaryDirectory() as folder:
            save_policy(path := Path(folder, LATEST), learner.policy)
            load_policy(path, trust_code=True)
    except Exception as error:
        if isinstance(error, _HiddenState) or (isinstance(error, SchottenError) and doing == "built"):
            raise
        cause = f"{type(error).__name__}: {error!s:.300}"
        raise SchottenError(f"The network {config.network.custom} cannot be {doing}. {cause}") from error


@torch.no_grad()
def _refuse_hidden_state(policy: Policy) -> None:
    """The rows of a batch are other games and seats at each call, so an answer must follow from its own row alone."""
    network: Any = policy.eval().network
    rows = sample_inputs(policy, 4).per_game["observations"][-TRIAL_ROWS:].float().to(policy.device)

    def answers(observations: torch.Tensor, seed: int) -> torch.Tensor:
        with seeded_globally(seed, policy.device):
            return torch.column_stack(network(observations.clone())).nan_to_num()

    first = answers(rows, 0)
    remembers = not torch.allclose(first, answers(rows, 0), atol=1e-7)
    is_random = not torch.equal(first, answers(rows, 1))
    if remembers or not (is_random or torch.allclose(first, answers(rows.flip(0), 0).flip(0), 1e-3, 1e-5)):
        raise _HiddenState(
            f"The network {policy.config.custom} carries state from one {'call' if remembers else 'row'} to the next. "
            "This trainer shuffles the steps of all games and both seats, so that state would mix them. "
            "For a recurrent policy, see examples/recurrent.py."
        )


def _refuse_odd_state(policy: torch.nn.Module) -> None:
    for name, value in policy.state_dict().items():
        if not isinstance(value, torch.Tensor) or value.layout != torch.strided:
            raise SchottenError(
                f"A checkpoint holds only dense tensors, and the network's '{name.removeprefix('network.')}' is none. "
                "Make it one, or keep it out of the state_dict, as register_buffer(..., persistent=False) does."
            )

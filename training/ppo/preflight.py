"""What is wrong with a run and can be seen before it starts: its size, its network and its mix of rules."""

import contextlib
from collections.abc import Iterator
from typing import Any

import psutil
import torch

from schotten_env.errors import SchottenError, warn
from schotten_env.rules import Rules
from training.checkpoint import require_complete, take_snapshot
from training.config.schema import Config
from training.networks import sample_answers, sample_inputs
from training.networks.custom import TRIAL_ROWS
from training.networks.policy import Policy
from training.torch_state import seeded_globally

LESS_MEMORY = "Lower ppo.games, ppo.rollout_steps or ppo.minibatch."


def refuse_oversized(policy: Policy, config: Config, processes: int) -> None:
    """Refuse a rollout that cannot fit in memory. Its inputs, held twice while they are joined, are a lower bound."""
    if config.backend == "device":  # which has taken its memory already
        return
    sample = sample_inputs(policy, min(config.ppo.rollout_steps, 64))
    size = sum(tensor.nbytes for tensor in (sample.game_of_move, *sample.per_game.values(), *sample.per_move.values()))
    steps = config.ppo.games * config.ppo.rollout_steps * (1 - config.opponents.share / 2)
    on_gpu = policy.device.type == "cuda"
    needed = 2 * steps * size / len(sample.counts) * (1 if on_gpu else processes)
    there = torch.cuda.get_device_properties(policy.device).total_memory if on_gpu else psutil.virtual_memory().total
    if needed > there:
        raise SchottenError(
            f"The rollouts of {config.ppo.games:,} games by {config.ppo.rollout_steps:,} steps need about "
            f"{needed / 1e9:.1f} GB of memory, and there is {there / 1e9:.1f} GB. {LESS_MEMORY}"
        )


def is_out_of_memory(error: Exception) -> bool:
    """On a CPU torch raises a plain RuntimeError, whose other words differ from system to system."""
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or "DefaultCPUAllocator" in str(error)


@contextlib.contextmanager
def blaming_network(config: Config) -> Iterator[None]:
    """For the start of a run, where an error most likely means that a user's network cannot be trained."""
    try:
        yield
    except Exception as error:
        is_known = isinstance(error, SchottenError) or is_out_of_memory(error)
        if is_known or config.wrappers or not config.network.is_users_code:
            raise
        cause = f"{type(error).__name__}: {error!s:.300}"
        raise SchottenError(f"The network {config.network.custom} cannot be trained and saved. {cause}") from error


@torch.no_grad()
def check_custom_network(policy: Policy) -> None:
    """Refuse a network that carries state between calls or rows, or that a checkpoint cannot hold whole."""
    if not policy.config.is_users_code:
        return
    network: Any = policy.eval().network
    rows = sample_inputs(policy, 4).per_game["observations"][-TRIAL_ROWS:].float().to(policy.device)

    def answers(observations: torch.Tensor, seed: int) -> torch.Tensor:
        with seeded_globally(seed, policy.device):
            return torch.column_stack(network(observations.clone())).nan_to_num()

    first = answers(rows, 0)
    is_stateful = not torch.allclose(first, answers(rows, 0), atol=1e-7)
    is_random = not torch.equal(first, answers(rows, 1))
    if is_stateful or not (is_random or torch.allclose(first, answers(rows.flip(0), 0).flip(0), 1e-3, 1e-5)):
        raise SchottenError(
            f"The network {policy.config.custom} carries state from one {'call' if is_stateful else 'row'} to the "
            "next. This trainer shuffles the steps of all games and both seats, so that state would mix them. "
            "For a recurrent policy, see examples/recurrent.py."
        )
    require_complete(take_snapshot(policy, Rules(policy.tactics), 0), policy, f"A checkpoint of {policy.config.custom}")


def warn_if_modes_differ(policy: Policy) -> None:
    """Games are played in eval mode and learnt from in train mode, and PPO takes the two for one policy."""
    if policy.config.is_users_code and not torch.allclose(
        sample_answers(policy), sample_answers(policy, training=True), atol=1e-4, equal_nan=True
    ):
        warn(
            f"The network {policy.config.custom} answers differently while it learns, as dropout and batch norm do. "
            "That puts PPO's ratio off 1 before any update, so steps are clipped for nothing. LayerNorm is safe."
        )


def warn_of_mix(config: Config) -> None:
    """Warn of variants that are the same game, or that the network cannot tell apart."""
    network, variants = config.network, [rules for rules, _ in config.variants()]
    games = [(rules.expert, rules.rounds, rules.rounds > 1 and rules.scoring) for rules in variants]
    for index, game in enumerate(games):
        if (first := games.index(game)) < index:
            warn(f"'mix[{index}]' is the same game as 'mix[{first}]'. Give it another expert, or other rounds.")
    sees_scoring = network.view == "cards" if network.custom else network.feature_version > 1
    if config.mixes_scorings() and not sees_scoring:
        remedy = "'network.view: cards'" if network.custom else "'network.feature_version: 2'"
        warn(f"The 'mix' has both scorings, but the network cannot see which is in use. It can with {remedy}.")

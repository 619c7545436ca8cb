"""What is wrong with a run and can be seen before it starts: its size, its network and its mix of rules."""

import torch

from schotten_env.errors import SchottenError, warn
from training.config.schema import Config
from training.machine import usable_memory
from training.networks import sample_answers, sample_inputs
from training.networks.policy import Policy

LESS_MEMORY = "Lower ppo.games, ppo.rollout_steps or ppo.minibatch."


def refuse_oversized(policy: Policy, config: Config, processes: int) -> None:
    """A rollout's inputs are held twice while they are joined. That is most of the memory, and so a lower bound."""
    sample = sample_inputs(policy, min(config.ppo.rollout_steps, 64))
    size = sum(tensor.nbytes for tensor in (sample.game_of_move, *sample.per_game.values(), *sample.per_move.values()))
    steps = config.ppo.games * config.ppo.rollout_steps * (1 - config.opponents.share / 2)
    on_gpu = policy.device.type == "cuda"
    needed = 2 * steps * size / len(sample.counts) * (1 if on_gpu else processes)
    there = torch.cuda.get_device_properties(policy.device).total_memory if on_gpu else usable_memory()
    if needed > there:
        raise SchottenError(
            f"The rollouts of {config.ppo.games:,} games by {config.ppo.rollout_steps:,} steps need about "
            f"{needed / 1e9:.1f} GB of memory, and there is {there / 1e9:.1f} GB. {LESS_MEMORY}"
        )


def warn_if_modes_differ(policy: Policy, config: Config) -> None:
    """Games are played in eval mode and learnt from in train mode, and PPO takes the two for one policy."""
    if not torch.allclose(sample_answers(policy), sample_answers(policy, training=True), atol=1e-4, equal_nan=True):
        warn(
            f"The network {config.network.custom} answers differently while it learns, as dropout and batch norm do. "
            "That puts PPO's ratio off 1 before any update, so steps are clipped for nothing. LayerNorm is safe."
        )


def warn_of_mix(config: Config) -> None:
    """Of variants that are one and the same, or that the network cannot tell apart."""
    network, variants = config.network, [rules for rules, _ in config.variants()]
    games = [(rules.expert, rules.rounds, rules.rounds > 1 and rules.scoring) for rules in variants]
    for index, game in enumerate(games):
        if (first := games.index(game)) < index:
            warn(f"'mix[{index}]' is the same game as 'mix[{first}]'. Give it another expert, or other rounds.")
    sees_scoring = network.view == "cards" if network.custom else network.feature_version > 1
    if config.mixes_scorings() and not sees_scoring:
        remedy = "'network.view: cards'" if network.custom else "'network.feature_version: 2'"
        warn(f"The 'mix' has both scorings, but the network cannot see which is in use. It can with {remedy}.")

"""Playing games to learn from."""

from typing import NamedTuple

import numpy as np
import torch

from schotten_env.type_aliases import Flags, Floats, Integers
from training.config.schema import PPOConfig
from training.networks.choosing import Decisions
from training.networks.inputs import Inputs
from training.networks.policy import Policy
from training.ppo.advantages import NOT_LEARNER, estimate_advantages
from training.ppo.backends import Backend
from training.ppo.pool import Pool


class Rollout(NamedTuple):
    """The learner's decisions, in one list."""

    inputs: Inputs
    choices: Integers  # which of each decision's legal moves was taken
    log_probs: Floats
    values: Floats
    returns: Floats
    advantages: Floats
    known: Flags  # whether the advantage is


@torch.no_grad()
def collect(policy: Policy, games: Backend, pool: Pool, config: PPOConfig, generator: np.random.Generator) -> Rollout:
    """Take `rollout_steps` steps in every game."""
    shape = config.rollout_steps, config.games
    seats, done = np.full(shape, NOT_LEARNER, np.int8), np.zeros(shape, bool)
    values, log_probs, choices = np.zeros(shape, np.float32), np.zeros(shape, np.float32), np.zeros(shape, np.int64)
    rewards = np.zeros((*shape, 2), np.float32)
    inputs = []
    for time in range(config.rollout_steps):
        view = games.view()
        actions, mine = pool.act(view)
        encoded = policy.encode(view.observations[mine], view.masks[mine], view.hidden[mine])
        decisions, sent = Decisions.of(policy, encoded)
        moves = decisions.draw(generator)
        inputs.append(sent)
        actions[mine] = decisions.actions[moves]
        seats[time, mine], values[time, mine] = view.seats[mine], decisions.values
        choices[time, mine], log_probs[time, mine] = moves - encoded.first_moves, decisions.log_probs[moves]
        rewards[time], done[time] = games.step(actions)
        pool.note_finished(done[time])
    advantages, known = estimate_advantages(seats, values, rewards, done, config.gamma, config.gae_lambda)
    returns = values + estimate_advantages(seats, values, rewards, done, config.gamma, config.value_lambda)[0]
    taken = seats != NOT_LEARNER
    columns = choices, log_probs, values, returns, advantages, known
    return Rollout(Inputs.join(inputs), *(column[taken] for column in columns))

"""PPO with masked actions and two seats, from top to bottom: play a rollout, estimate advantages, update the policy.

PPO is from Schulman and others (2017), "Proximal Policy Optimization Algorithms", https://arxiv.org/abs/1707.06347.
GAE is from Schulman and others (2016), "High-Dimensional Continuous Control Using Generalized Advantage Estimation",
https://arxiv.org/abs/1506.02438. docs/method.md lists where this departs from them, and why.
"""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np
import torch
from torch import Tensor, distributed

from schotten_env.compiling import compiled
from schotten_env.type_aliases import Bytes, Flags, Floats, Integers
from training.config.schema import PPOConfig
from training.networks.choosing import Decisions
from training.networks.inputs import Inputs
from training.networks.policy import Output, Policy
from training.networks.tape import run_policy
from training.ppo.episodes import EpisodeStatistics
from training.ppo.learning_rule import LearningRule
from training.ppo.loss_batch import Answers, LossBatch, Minibatch
from training.ppo.opponent_pool import OpponentPool
from training.torch_state import flushing_denormals

NOT_LEARNER = -1  # in place of a seat, where a member of the pool moved
_LEAST_PRIORITY = 0.3  # in mean advantages: the critic and the entropy bonus learn from dull steps too


Group: TypeAlias = "distributed.ProcessGroup | None"  # that gradients travel over; None is the default one
Encoded = TypeVar("Encoded")


class Rollout(NamedTuple, Generic[Encoded]):
    """The learner's decisions in one list. Each array is [steps]."""

    inputs: Encoded  # what the network was given
    observations: Bytes  # [steps, size] for a learning rule, and otherwise empty
    choices: Integers  # which of the step's legal moves was taken
    log_probs: Floats
    values: Floats
    returns: Floats
    advantages: Floats
    valid: Flags  # false where the rollout ended too soon for an advantage


class Losses(NamedTuple):
    """Weighted means over a minibatch. The last two are only logged."""

    policy: Tensor
    value: Tensor
    entropy: Tensor
    belief: Tensor
    approx_kl: Tensor
    clip_fraction: Tensor

    def total(self, config: PPOConfig, entropy_coef: float | Tensor) -> Tensor:
        loss = self.policy + config.value_coef * self.value - entropy_coef * self.entropy
        return loss + config.belief_coef * self.belief


@torch.no_grad()
def collect_rollout(
    policy: Policy, games: EpisodeStatistics, pool: OpponentPool, config: PPOConfig, rng: np.random.Generator
) -> Rollout[Inputs]:
    """Take `rollout_steps` steps in every game. The policy plays both seats, except where the pool has one."""
    shape = config.rollout_steps, config.games
    seats, done = np.full(shape, NOT_LEARNER, np.int8), np.zeros(shape, bool)
    values, log_probs, choices = np.zeros(shape, np.float32), np.zeros(shape, np.float32), np.zeros(shape, np.int64)
    rewards = np.zeros((*shape, 2), np.float32)
    inputs, seen = [], []
    for time in range(config.rollout_steps):
        view = games.backend.view()
        actions, mine = pool.act(view)
        observations = view.observations[mine]
        seen.append(observations if config.has_own_rule else observations[:0].copy())
        encoded = policy.encode(observations, view.masks[mine], view.hidden[mine])
        inputs.append(encoded.to(policy.device))
        decisions = Decisions.of(policy, encoded, inputs[-1])
        moves = decisions.draw(rng)
        actions[mine] = decisions.actions[moves]
        seats[time, mine], values[time, mine] = view.seats[mine], decisions.values
        choices[time, mine], log_probs[time, mine] = moves - encoded.first_moves, decisions.log_probs[moves]
        rewards[time], done[time], winners = games.step(actions)
        pool.note_finished(done[time], winners)
    taken = seats != NOT_LEARNER
    columns = choices, log_probs, values, *returns_and_advantages(seats, values, rewards, done, config)
    return Rollout(Inputs.join(inputs), np.concatenate(seen), *(column[taken] for column in columns))


def returns_and_advantages(
    seats: Bytes, values: Floats, rewards: Floats, done: Flags, config: PPOConfig
) -> tuple[Floats, Floats, Flags]:
    """Each `[time, games]` and with its own lambda, and then which of them are valid."""
    returns = values + compute_gae(seats, values, rewards, done, config.gamma, config.value_lambda)[0]
    return returns, *compute_gae(seats, values, rewards, done, config.gamma, config.gae_lambda)


@compiled
def compute_gae(
    seats: Bytes, values: Floats, rewards: Floats, done: Flags, gamma: float, gae_lambda: float
) -> tuple[Floats, Flags]:
    """Generalised advantage estimates `[time, games]`, and which of them are valid.

    The seats do not simply alternate, so each is its own chain: a step earns all that the seat is given until its next
    step, and `rewards[time, games, 2]` need not sum to zero. A seat's last step in an unfinished game has no successor.
    It only lends its value to the steps before it.
    """
    advantages, valid = np.zeros(values.shape, np.float32), np.zeros(values.shape, np.bool_)
    for game in range(values.shape[1]):
        for seat in range(2):
            reward = next_value = next_advantage = 0.0
            has_successor = False
            for time in range(len(values) - 1, -1, -1):
                if done[time, game]:
                    reward = next_value = next_advantage = 0.0
                    has_successor = True
                reward += rewards[time, game, seat]
                if seats[time, game] == seat:
                    if has_successor:
                        delta = reward + gamma * next_value - values[time, game]
                        next_advantage = delta + gamma * gae_lambda * next_advantage
                        advantages[time, game], valid[time, game] = next_advantage, True
                    reward, next_value, has_successor = 0.0, values[time, game], True
    return advantages, valid


@flushing_denormals()
def ppo_update(
    policy: Policy,
    optimizer: torch.optim.Optimizer,
    rollout: Rollout[Inputs],
    config: PPOConfig,
    progress: float,
    minibatches: int,
    rng: np.random.Generator,
    world_size: int,
    group: Group = None,
    rule: LearningRule | None = None,
) -> dict[str, float]:
    """Take `minibatches` gradient steps in each epoch. The count is given, since all ranks must take the same."""
    learning_rate, entropy_coef = schedules(config, progress)
    [settings] = optimizer.param_groups
    settings["lr"] = learning_rate
    totals = torch.zeros(len(Losses._fields), device=policy.device)
    for _ in range(config.epochs):
        for batch in sample_minibatches(rollout, config, minibatches, rng, policy.device):
            losses, answers = ppo_losses(policy, batch, config.clip)
            loss = losses.total(config, entropy_coef)
            if rule:
                frozen = functools.partial(rule.references.log_probs, rollout.observations)
                loss = rule.loss(LossBatch(batch, answers, loss, losses.policy, progress, frozen))
                gradients = rule.gradients(loss, settings["params"])
            else:
                gradients = torch.autograd.grad(loss, settings["params"], materialize_grads=True)
            set_gradients(gradients, settings["params"], config.max_grad_norm, world_size, group)
            optimizer.step()
            totals += torch.stack(losses).detach()
    optimizer.zero_grad()
    return update_metrics(Losses(*(totals / (config.epochs * minibatches)).cpu()), rollout, config, progress)


def schedules(config: PPOConfig, progress: float) -> tuple[float, float]:
    """The learning rate and the entropy bonus, which fall linearly."""
    learning_rate = config.learning_rate + progress * (config.final_learning_rate - config.learning_rate)
    return learning_rate, config.entropy_coef + progress * (config.final_entropy_coef - config.entropy_coef)


def update_metrics(means: Losses, rollout: Rollout, config: PPOConfig, progress: float) -> dict[str, float]:
    learning_rate, entropy_coef = schedules(config, progress)
    return {
        "policy_loss": means.policy.item(),
        "value_loss": means.value.item(),
        "entropy": means.entropy.item(),
        "belief_loss": means.belief.item(),
        "approx_kl": means.approx_kl.item(),
        "clip_fraction": means.clip_fraction.item(),
        "explained_variance": explained_variance(rollout.values[rollout.valid], rollout.returns[rollout.valid]),
        "learning_rate": learning_rate,
        "entropy_coef": entropy_coef,
    }


def ppo_losses(policy: Policy, batch: Minibatch, clip: float) -> tuple[Losses, Answers]:
    inputs = batch.inputs
    output = run_policy(policy, inputs)
    log_probs = inputs.log_softmax(output.logits)  # [moves]: the legal moves of each step in turn
    counts = inputs.sum_by_game(torch.ones_like(inputs.game_of_move))
    log_prob = log_probs.gather(0, counts.cumsum(0) - counts + batch.choices.long())
    entropy = -inputs.sum_by_game(log_probs.exp() * log_probs)
    log_ratio = log_prob - batch.old_log_probs
    per_step = losses_by_step(output, log_ratio, entropy, batch.advantages, batch.returns, clip)
    return Losses(*torch.stack(per_step) @ batch.weights), Answers(log_probs, log_prob, entropy, output.value)


def losses_by_step(
    output: Output, log_ratio: Tensor, entropy: Tensor, advantages: Tensor, returns: Tensor, clip: float
) -> Losses:
    """The clipped surrogate objective, the squared error of both values, the entropy and the belief head's loss."""
    ratio = log_ratio.exp()
    return Losses(
        policy=-torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages),
        value=((output.value - returns).square() + (output.critic_value - returns).square()) / 2,
        entropy=entropy,
        belief=torch.zeros_like(ratio) if output.belief_loss is None else output.belief_loss,
        approx_kl=(ratio - 1 - log_ratio).detach(),
        clip_fraction=((ratio - 1).abs() > clip).float(),
    )


def sample_minibatches(
    rollout: Rollout[Inputs], config: PPOConfig, count: int, rng: np.random.Generator, device: torch.device
) -> Iterator[Minibatch]:
    picked, table = sample_epoch(rollout, config, rng)
    table[:, -1] *= count
    batches, tables = np.array_split(picked, count), torch.from_numpy(table).to(device).tensor_split(count)
    parts = zip(batches, rollout.inputs.minibatches(batches), tables, strict=True)
    return (Minibatch(steps, inputs, *rows.T) for steps, inputs, rows in parts)


def sample_epoch(rollout: Rollout, config: PPOConfig, rng: np.random.Generator) -> tuple[Integers, Floats]:
    """The steps to learn from, and a row for each: its choice, log-probability, advantage, return and weight.

    Advantages may be divided by their root mean square over the rollout, and are not centred.
    """
    scale = math.sqrt(np.square(rollout.advantages).sum() / max(rollout.valid.sum(), 1)) + 1e-8
    advantages = rollout.advantages / scale if config.scale_advantages else rollout.advantages
    picked, weights = importance_sample(rollout, config.sample_share, rng)
    columns = rollout.choices, rollout.log_probs, advantages, rollout.returns, weights
    return picked, np.stack([column[picked] for column in columns], 1, dtype=np.float32)


def importance_sample(rollout: Rollout, share: float, rng: np.random.Generator) -> tuple[Integers, Floats]:
    """About `share` of the steps, shuffled, and for every step the weight that keeps a sum over them an unbiased mean.

    A step with a small advantage hardly moves the policy, so it is picked less often and weighs more when it is.
    """
    steps = max(rollout.valid.sum(), 1)
    probabilities = np.ones(len(rollout.valid))
    if share < 1:
        priorities = np.abs(rollout.advantages) / (np.abs(rollout.advantages).sum() / steps + 1e-8) + _LEAST_PRIORITY
        probabilities = np.fmin(priorities * share / (1 + _LEAST_PRIORITY), 1)  # a NaN is picked, and so comes to light
    picked = np.flatnonzero(rollout.valid & (rng.random(len(probabilities)) < probabilities))
    return rng.permutation(picked), (1 / (probabilities * steps)).astype(np.float32)


def set_gradients(
    gradients: Sequence[Tensor], parameters: list[Tensor], max_norm: float, world_size: int, group: Group
) -> None:
    """Give each parameter its gradient, averaged over the ranks in one message and then clipped by its global norm."""
    flat = torch.cat([gradient.reshape(-1) for gradient in gradients])
    if world_size > 1:
        distributed.all_reduce(flat.div_(world_size), group=group)
    flat *= (max_norm / (flat.norm() + 1e-8)).clamp(max=1)
    for parameter, part in zip(parameters, flat.split([each.numel() for each in parameters]), strict=True):
        parameter.grad = part.view_as(parameter)


def explained_variance(values: Floats, returns: Floats) -> float:
    return 1 - float((returns - values).var() / max(returns.var(), 1e-8)) if len(returns) else 0.0

"""One PPO update from one rollout."""

import math

import numpy as np
import torch
from torch import Tensor, distributed

from schotten_env.type_aliases import Floats, Integers
from training.config.schema import PPOConfig
from training.networks.inputs import Inputs
from training.networks.policy import Policy
from training.ppo.optimizer import Soap
from training.ppo.rollout import Rollout

METRICS = ("policy_loss", "value_loss", "entropy", "belief_loss", "approx_kl", "clip_fraction")
_LEAST_PRIORITY = 0.3  # in mean advantages: the critic and the entropy bonus learn from dull steps too


def improve(
    policy: Policy,
    optimizer: Soap,
    rollout: Rollout,
    config: PPOConfig,
    progress: float,
    minibatches: int,
    generator: np.random.Generator,
    ranks: int,
) -> dict[str, float]:
    """Take `minibatches` gradient steps in each epoch. The count is given, since all ranks must take the same."""
    learning_rate = config.learning_rate + progress * (config.final_learning_rate - config.learning_rate)
    entropy_coef = config.entropy_coef + progress * (config.final_entropy_coef - config.entropy_coef)
    returns, known = rollout.returns, rollout.known
    spread = math.sqrt(np.square(rollout.advantages).sum() / max(known.sum(), 1)) + 1e-8
    totals = torch.zeros(len(METRICS), device=policy.device)
    for _ in range(config.epochs):
        picked, weights = pick_steps(rollout, config.sample_share, generator)
        columns = (rollout.choices, rollout.log_probs, rollout.advantages / spread, returns, weights * minibatches)
        table = torch.from_numpy(np.stack(columns, 1, dtype=np.float32)[picked]).to(policy.device)
        batches = np.array_split(picked, minibatches)
        for inputs, rows in zip(rollout.inputs.minibatches(batches), table.tensor_split(minibatches), strict=True):
            metrics = losses(policy, inputs, rows, config.clip)
            loss = metrics[0] + config.value_coef * metrics[1] - entropy_coef * metrics[2]
            loss = loss + config.belief_coef * metrics[3]
            optimizer.step(_gradients(loss, optimizer.parameters, config.max_grad_norm, ranks), learning_rate)
            totals += metrics.detach()
    optimizer.refresh()
    return {
        **dict(zip(METRICS, (totals / (config.epochs * minibatches)).tolist(), strict=True)),
        "explained_variance": _explained_variance(rollout.values[known], returns[known]) if known.any() else 0.0,
        "learning_rate": learning_rate,
        "entropy_coef": entropy_coef,
    }


def pick_steps(rollout: Rollout, share: float, generator: np.random.Generator) -> tuple[Integers, Floats]:
    """About `share` of the steps, shuffled, and for every step the weight that keeps a sum over them an unbiased mean.

    A step with a small advantage hardly moves the policy, so it is picked less often and weighs more when it is.
    """
    steps = max(rollout.known.sum(), 1)
    chances = np.ones(len(rollout.known))
    if share < 1:
        priorities = np.abs(rollout.advantages) / (np.abs(rollout.advantages).sum() / steps + 1e-8) + _LEAST_PRIORITY
        chances = np.fmin(priorities * share / (1 + _LEAST_PRIORITY), 1)  # a NaN is picked, and so comes to light
    picked = np.flatnonzero(rollout.known & (generator.random(len(chances)) < chances))
    return generator.permutation(picked), (1 / (chances * steps)).astype(np.float32)


def losses(policy: Policy, inputs: Inputs, rows: Tensor, clip: float) -> Tensor:
    """The `METRICS` of a minibatch, as weighted sums."""
    choices, old_log_probs, advantages, returns, weights = rows.T
    output = policy(inputs)
    log_probs = inputs.log_softmax(output.logits)
    counts = inputs.sum_by_game(torch.ones_like(inputs.game_of_move))
    log_ratio = log_probs.gather(0, counts.cumsum(0) - counts + choices.long()) - old_log_probs
    ratio = log_ratio.exp()
    policy_loss = -torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages)
    value_loss = ((output.value - returns).square() + (output.baseline - returns).square()) / 2
    entropy = -inputs.sum_by_game(log_probs.exp() * log_probs)
    belief_loss = torch.zeros_like(entropy) if output.belief_loss is None else output.belief_loss
    approx_kl, clipped = (ratio - 1 - log_ratio).detach(), ((ratio - 1).abs() > clip).float()
    return torch.stack([policy_loss, value_loss, entropy, belief_loss, approx_kl, clipped]) @ weights


def _explained_variance(values: Floats, returns: Floats) -> float:
    return 1 - float((returns - values).var() / max(returns.var(), 1e-8))


def _gradients(loss: Tensor, parameters: list[Tensor], max_norm: float, ranks: int) -> list[Tensor]:
    """The gradient for each parameter, averaged over the ranks in one message and then clipped."""
    gradients = torch.autograd.grad(loss, parameters, materialize_grads=True)
    flat = torch.cat([gradient.reshape(-1) for gradient in gradients])
    if ranks > 1:
        distributed.all_reduce(flat.div_(ranks))
    flat *= (max_norm / (flat.norm() + 1e-8)).clamp(max=1)
    parts = flat.split([parameter.numel() for parameter in parameters])
    return [part.view_as(parameter) for part, parameter in zip(parts, parameters, strict=True)]

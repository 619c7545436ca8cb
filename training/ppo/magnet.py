"""Magnetic mirror descent (Sokota and others, 2023), https://arxiv.org/abs/2206.05825, as a `ppo.loss` function."""

from torch import Tensor

from training.ppo.loss_batch import LossBatch


def magnet(
    batch: LossBatch, coef: float, decay: float = 0, reference: str = "lagged", reverse: bool = False
) -> tuple[Tensor, dict[str, Tensor]]:
    """PPO's loss, plus a KL divergence between the policy and a reference. PPO's clip serves as the proximal term."""
    ours, theirs = batch.log_probs, batch.log_probs_of(reference)
    first, second = (theirs, ours) if reverse else (ours, theirs)
    divergence = batch.mean((first.exp() * (first - second)).sum(1))  # the padding adds 0
    return batch.ppo_loss + coef * (1 - batch.progress) ** decay * divergence, {"magnet_kl": divergence}

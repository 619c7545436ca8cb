"""Losses as users write them, to be named as `sample_losses:...`."""

import torch

seen = []


def plain(batch):
    return batch.ppo_loss


def in_place(batch):
    batch.advantages -= 1
    return batch.ppo_loss


def noisy(batch, coef=0.1):
    """It draws random numbers, and reads a checkpoint and the lagged copy."""
    gaps = batch.log_probs_of("champion") + batch.log_probs_of("lagged") - 2 * batch.log_probs
    pull = batch.mean((batch.log_probs.exp() * gaps).sum(1) * torch.rand_like(batch.value))
    return batch.ppo_loss - coef * pull, {"pull": pull, "coef": coef, "step": -1, "entropy": -1}


def watching(batch, name):
    seen.append((batch, batch.log_probs_of(name)))
    return batch.ppo_loss


def failing(batch, how, after=0.0, rank=None):
    if batch.progress < after or (rank is not None and torch.distributed.get_rank() != rank):
        return batch.ppo_loss
    return {
        "shape": lambda: batch.entropy,
        "nan": lambda: batch.ppo_loss + float("nan"),
        "infinity": lambda: batch.ppo_loss + float("inf"),
        "gradient": lambda: batch.ppo_loss + batch.mean((batch.value - batch.value.detach()).abs().sqrt()),
        "nothing": lambda: None,
        "detached": lambda: batch.ppo_loss.detach(),
        "figure": lambda: (batch.ppo_loss, {"all": batch.entropy}),
        "mean": lambda: batch.mean(batch.log_probs),
        "teacher": lambda: batch.log_probs_of("nowhere"),
        "backward": lambda: batch.ppo_loss + batch.mean(batch.value.exp().add_(1)),
        "raises": lambda: 1 / 0,
    }[how]()


def own_magnet(batch):
    return batch.ppo_loss, {"magnet_kl": -7}

"""The public functions for checkpoint files. training/checkpoint.py has the code."""

from training.checkpoint import (
    CheckpointInfo,
    checkpoint_info,
    find_checkpoint,
    load_policy,
    run_checkpoints,
    save_policy,
)

__all__ = ["CheckpointInfo", "checkpoint_info", "find_checkpoint", "load_policy", "run_checkpoints", "save_policy"]

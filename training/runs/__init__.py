"""All that surrounds the learner: checkpoints, run folders, the training loop and its processes."""

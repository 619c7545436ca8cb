"""Looking ahead with a checkpoint's policy and value."""

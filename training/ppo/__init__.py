"""Masked self-play PPO: rollouts, advantages and updates."""

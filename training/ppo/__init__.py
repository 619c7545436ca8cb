"""Masked self-play PPO. algorithm.py is the method, and learner.py holds what it works on."""

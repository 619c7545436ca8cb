"""The engine's Python side: arrays of states, observations, notation and positions. Internal."""

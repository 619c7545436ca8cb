"""`backend: device`: PPO with the games, their features and the optimiser all on the GPU."""

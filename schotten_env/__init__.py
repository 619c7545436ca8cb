"""Schotten Totten as a reinforcement-learning environment."""

"""The default architecture. docs/learning.md has a picture of it."""

# Pickles from version 0.1.0 look for the layers here.
from training.networks.pair.network import Block, Lines, PairNetwork, ValueHead  # noqa: F401

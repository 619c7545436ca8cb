"""The default architecture. docs/method.md has a picture of it."""

from training import legacy
from training.networks.pair.network import PairNetwork as PairNetwork

__getattr__ = legacy.finder(__name__)

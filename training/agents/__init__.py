"""The agents that need more than the environment: networks, solutions, and users' own code and programs."""

from training import legacy
from training.agents import opponents

opponents.load()
__getattr__ = legacy.finder(__name__)

"""Where pickles from version 0.1.0 look for `UserAgent`."""

from training.agents.user import UserAgent as UserAgent

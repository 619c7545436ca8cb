"""Where pickles from version 0.1.0 look for `Belief`."""

from training.networks.pair.belief import Belief as Belief

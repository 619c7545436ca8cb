"""Where pickles from version 0.1.0 look for `Formation`."""

from schotten_env.core.formations import Formation as Formation

"""Schotten Totten as a reinforcement-learning environment.

Importing the package registers its environments. `__init__.pyi` lists the public names, which load on first use.
"""

import gymnasium
import lazy_loader
import pettingzoo

from schotten_env import legacy

__version__ = "0.4.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
legacy.answer_to_old_names()

pettingzoo.register("aec", "schotten/schotten_totten-v0", entry_point="schotten_env.envs.aec:env")
gymnasium.register(
    "SchottenTotten-v0",
    entry_point="schotten_env.envs.single:SchottenTottenEnv",
    vector_entry_point="schotten_env.envs.vector:SchottenTottenVectorEnv",
    # No wrappers, which would keep what is assigned to themselves. The environment checks the order of calls.
    order_enforce=False,
    disable_env_checker=True,
)

"""The names that `training` adds to those of the built-in bots. An environment's `opponent` needs `load` for them."""

from schotten_env.bots import specs
from training import legacy

KINDS = {
    specs.PATH: "training.agents.networks:NetworkSpec",
    "sample:": "training.agents.networks:NetworkSpec",
    "search:": "training.agents.networks:NetworkSpec",
    "nash": "training.agents.nash:NashSpec",
    "nash:face-up": "training.agents.nash:NashSpec",
    "py:": "training.agents.user:UserSpec",
    "exec:": "training.agents.program:ProgramSpec",
}

__getattr__ = legacy.finder(__name__)


def load() -> None:
    specs.KINDS.update(KINDS)

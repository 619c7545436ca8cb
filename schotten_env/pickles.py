"""Pickles hold versioned descriptions, and name `restore` in place of any private class."""

import pkgutil
from typing import Any

from schotten_env.errors import SchottenError

VERSION = 1

_READERS = {
    "games": "schotten_env.core.states:states_from",
    "episodes": "schotten_env.envs.episodes:Episodes.restored",
    "single-agent episodes": "schotten_env.envs.single_agent:SingleAgentEpisodes.restored",
}


def restore(version: int, kind: str, description: dict[str, Any]) -> Any:
    if version > VERSION:
        raise SchottenError(f"This pickle has format version {version}, which is newer than this package. Upgrade it.")
    return pkgutil.resolve_name(_READERS[kind])(description)

"""What the caller asks of a run. For a new one, it is checked before anything heavy is imported."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from training.config.schema import Config
from training.runs.folder import HeldFolder

if TYPE_CHECKING:
    from training.runs.recovery import Save

Callback = Callable[[dict[str, float]], object]


class Request(NamedTuple):
    config: Config
    folder: HeldFolder
    trust_code: bool
    progress: bool
    callback: Callback | None = None
    resuming: bool = False
    save: "Save | None" = None  # none yet, in a run that was killed at once
    must_match: Config | None = None  # the folder's config, where `config` is the caller's

"""What the caller asks of a run. It is checked before anything heavy is imported."""

from pathlib import Path
from typing import NamedTuple

from training.config.schema import Config


class Request(NamedTuple):
    config: Config
    folder: Path
    resuming: bool
    trust_code: bool
    progress: bool

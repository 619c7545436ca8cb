"""What the routes' requests have in common."""

import re
import secrets
from pathlib import PureWindowsPath
from typing import Annotated, Literal, NamedTuple

from fastapi import Depends, Request
from pydantic import BaseModel, ConfigDict

from schotten_env.errors import clipped, printable
from schotten_env.files import decode_text
from schotten_env.game_files import Position, parse_saved
from schotten_env.records import RecordFile

_SEED_BITS = 48  # too many to find the seed from the cards on the table
_LONGEST_FILE_NAME, _LONGEST_STEM = 60, 50

Player = Literal[0, 1]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class AtVersion(Body):
    version: str


class Upload(NamedTuple):
    data: bytes
    name: str

    def read(self) -> RecordFile | Position:
        return parse_saved(decode_text(self.data, self.name, "replace"), self.name)

    @property
    def stem(self) -> str:
        """A name for a file of ours, which leads nowhere else."""
        return re.sub(r"[^\w =-]+", "_", PureWindowsPath(self.name).stem).strip("_ ")[:_LONGEST_STEM] or "upload"


async def _upload(request: Request, name: str = "The file") -> Upload:
    """The body is the file's bytes."""
    return Upload(await request.body(), clipped(printable(name), _LONGEST_FILE_NAME))


Uploaded = Annotated[Upload, Depends(_upload)]


def new_seed() -> int:
    return secrets.randbits(_SEED_BITS)

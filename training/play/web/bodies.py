"""What the routes' requests have in common."""

import secrets
from typing import Annotated, Literal, NamedTuple

from fastapi import Depends, Request
from pydantic import BaseModel, ConfigDict

from schotten_env.errors import clipped, printable
from schotten_env.files import decode_text

_SEED_BITS = 48  # too many to find the seed from the cards on the table
_LONGEST_FILE_NAME = 60

Player = Literal[0, 1]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class AtVersion(Body):
    version: str


class Upload(NamedTuple):
    text: str
    name: str  # for messages, and nothing else


async def _upload(request: Request, name: str = "The file") -> Upload:
    """The body is the file's bytes."""
    name = clipped(printable(name), _LONGEST_FILE_NAME)
    return Upload(decode_text(await request.body(), name), name)


Uploaded = Annotated[Upload, Depends(_upload)]


def new_seed() -> int:
    return secrets.randbits(_SEED_BITS)

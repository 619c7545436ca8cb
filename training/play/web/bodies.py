"""What the routes' requests have in common."""

import secrets
from typing import Annotated, Literal, NamedTuple

from fastapi import Depends, Request
from pydantic import BaseModel, ConfigDict

from schotten_env.errors import clipped, printable
from schotten_env.files import decode_text
from schotten_env.rules import Rules

_SEED_BITS = 48  # too many to find the seed from the cards on the table
_LONGEST_FILE_NAME = 60

Player = Literal[0, 1]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class RuleChoice(Body):
    """`Rules` checks the values."""

    tactics: bool = False
    expert: bool = False
    rounds: int = 1
    scoring: str = "stones"

    def rules(self) -> Rules:
        return Rules.of(self.model_dump())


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

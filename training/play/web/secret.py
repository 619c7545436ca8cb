"""The secret that tells the person who started the server from others on the machine."""

import hmac
import os
import secrets
import time
from pathlib import Path

from schotten_env.errors import warn

TICKET_SECONDS = 120
_KEY_BYTES = 32


class Secret:
    def __init__(self, text: str) -> None:
        self.text = text
        self._ticket, self._ticket_ends = "", 0.0

    @classmethod
    def for_folder(cls, games: Path) -> "Secret":
        """The same at each start. It follows from a key in the person's home, so a shared folder does not hold it."""
        return cls(hmac.digest(_own_key(), os.fsencode(games.expanduser().resolve()), "sha256")[:16].hex())

    def ticket(self) -> str:
        """A stand-in for a browser's command line, which others can read. The page soon trades it for the secret."""
        self._ticket, self._ticket_ends = secrets.token_hex(16), time.monotonic() + TICKET_SECONDS
        return self._ticket

    def is_given(self, token: str) -> bool:
        return _same(token, self.text)

    def redeems(self, token: str) -> bool:
        """Whether this is the ticket, which is then spent."""
        if is_valid := time.monotonic() < self._ticket_ends and _same(token, self._ticket):
            self._ticket_ends = 0.0
        return is_valid


def _same(one: str, other: str) -> bool:
    return hmac.compare_digest(one.encode(errors="replace"), other.encode())


def _own_key() -> bytes:
    path = Path(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"), "schotten", "key")
    fresh = secrets.token_bytes(_KEY_BYTES)
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            path.chmod(0o600)
            file.write(fresh * (file.tell() < _KEY_BYTES))  # of two servers that start at once, the first one's counts
            file.seek(0)
            return file.read(_KEY_BYTES)
    except OSError as error:
        warn(f"Cannot keep a key in {path}: {error.strerror}. The address will change at each start.")
        return fresh

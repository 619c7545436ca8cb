"""Errors that have an HTTP status of their own."""

from http import HTTPStatus

from fastapi.responses import JSONResponse

from schotten_env.errors import SchottenError, printable


class NotOffered(SchottenError):
    status = HTTPStatus.NOT_FOUND


class Outdated(SchottenError):
    """The game has changed since the page that asks saw it."""

    status = HTTPStatus.CONFLICT

    def __init__(self) -> None:
        super().__init__("The game has moved on, perhaps in another tab.")


def refused(status: int, message: str) -> JSONResponse:
    return JSONResponse({"detail": printable(message)}, status)

"""Keeping others out. The page's own files are for anyone, and all under /api needs the secret."""

import re
from collections.abc import Awaitable, Callable
from http import HTTPStatus

from fastapi import Request, Response

from training.play.web.refusals import refused
from training.play.web.secret import Secret

MAX_BODY_BYTES = 8 << 20
TOKEN_HEADER = "x-schotten-token"  # no cookie, which would also go to other people's ports on this machine

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")  # any port, since a tunnel may change it
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    is_api = request.scope["path"].startswith("/api")
    response = (is_api and _refusal(request, request.app.state.secret)) or await answer(request)
    response.headers.update(_HEADERS)
    return response


def _refusal(request: Request, secret: Secret) -> Response | None:
    headers = request.headers
    token = headers.get(TOKEN_HEADER, request.query_params.get("token", ""))
    if not (secret.is_given(token) or (request.scope["path"] == "/api/secret" and secret.redeems(token))):
        return refused(HTTPStatus.FORBIDDEN, "Open the whole address that `schotten serve` prints, with its ?token=.")
    if TOKEN_HEADER not in headers and _is_from_elsewhere(request):
        return refused(HTTPStatus.FORBIDDEN, "A secret in the address counts only on 127.0.0.1, from no other site.")
    if "transfer-encoding" in headers:
        return refused(HTTPStatus.LENGTH_REQUIRED, "A request must state its length.")
    if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
        return refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"A request may hold at most {MAX_BODY_BYTES >> 20} MiB.")
    return None


def _is_from_elsewhere(request: Request) -> bool:
    """Addresses get passed on, and any site can make a browser ask for one. None can make it add our header."""
    host, headers = request.headers.get("host", ""), request.headers
    is_linked = headers.get("sec-fetch-site") in ("cross-site", "same-site")  # a picture or a link sends no Origin
    return is_linked or not _LOOPBACK.fullmatch(host) or headers.get("origin", f"http://{host}") != f"http://{host}"

"""Keeping other sites out. They can make a browser send requests here, but cannot forge these headers."""

import re
from collections.abc import Awaitable, Callable
from http import HTTPStatus

from fastapi import Request, Response

from training.play.web.refusals import refused

MAX_BODY_BYTES = 8 << 20

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")  # any port, since a tunnel may change it
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    response = _refusal(request) or await answer(request)
    response.headers.update(_HEADERS)
    return response


def _refusal(request: Request) -> Response | None:
    headers = request.headers
    if not _LOOPBACK.fullmatch(host := headers.get("host", "")):
        return refused(HTTPStatus.FORBIDDEN, "This server answers only as 127.0.0.1 or localhost.")
    # A picture or a link on another site sends no Origin. A link may open the page, but neither may use the API.
    is_linked = request.url.path.startswith("/api") and headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if is_linked or headers.get("origin", f"http://{host}") != f"http://{host}":
        return refused(HTTPStatus.FORBIDDEN, "This server takes requests only from its own page.")
    if "transfer-encoding" in headers:
        return refused(HTTPStatus.LENGTH_REQUIRED, "A request must state its length.")
    if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
        return refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"A request may hold at most {MAX_BODY_BYTES >> 20} MiB.")
    return None

"""The application: its routes, its page, and what becomes of an error."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from schotten_env.errors import SchottenError, shown
from training.play.web.guard import guard
from training.play.web.refusals import refused
from training.play.web.routes import lobby, play, review, set_up, watch
from training.play.web.secret import Secret
from training.play.web.state import ServerState

STATIC = Path(__file__).with_name("static")
# The system's own table may be wrong, and a browser then ignores the file.
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def create_app(server: ServerState, secret: Secret) -> FastAPI:
    for suffix, kind in _TYPES.items():
        mimetypes.add_type(kind, suffix)
    handlers = {SchottenError: _on_refusal, RequestValidationError: _on_bad_request}
    app = FastAPI(openapi_url=None, exception_handlers=handlers)  # type: ignore[arg-type]
    app.state.server, app.state.secret = server, secret
    app.middleware("http")(guard)
    for screen in (lobby, play, review, watch, set_up):
        app.include_router(screen.router, prefix="/api")
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return app


async def _on_refusal(request: Request, error: SchottenError) -> JSONResponse:
    return refused(getattr(error, "status", 400), str(error))


async def _on_bad_request(request: Request, error: RequestValidationError) -> JSONResponse:
    first = error.errors()[0]
    return refused(422, f"{shown('.'.join(map(str, first['loc'])))}: {first['msg']}.")

"""Starting the server."""

import contextlib
import socket
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path

import uvicorn

from schotten_env.errors import SchottenError, printable
from training.play.web.agent_registry import AgentRegistry
from training.play.web.app import create_app
from training.play.web.game_store import GameStore
from training.play.web.secret import Secret
from training.play.web.state import ServerState

LOOPBACK = "127.0.0.1"


def serve(agents: Sequence[str], folder: Path, port: int, browser: bool, trust_code: bool) -> None:
    """Until Ctrl-C."""
    registry = AgentRegistry(agents, trust_code)
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise SchottenError(f"Cannot listen on port {port}: {cause}. Choose another with --port, or 0.") from None
    # Without this, the body of each answer waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server, secret = ServerState(registry, GameStore(folder)), Secret.for_folder(folder)
    address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/?token="
    # Uvicorn's own `log_config` would close every logging handler in the process.
    app = create_app(server, secret)
    config = uvicorn.Config(app, log_config=None, log_level="warning", timeout_graceful_shutdown=2)
    with listener, contextlib.suppress(KeyboardInterrupt):
        print(f"Schotten Totten is at {address}{secret.text}", flush=True)
        print(printable(f"Games are saved in {folder}. Ctrl-C stops the server."), flush=True)
        threading.Thread(target=server.preparation.run, daemon=True).start()
        if browser:  # in a thread, since a browser that runs in the terminal does not return
            threading.Thread(target=webbrowser.open, args=(address + secret.ticket(),), daemon=True).start()
        uvicorn.Server(config).run([listener])

"""Real Chromium on a real server. Any error in the console fails the test, and so does a request to anywhere else."""

import pytest
from browsing import Server, await_turn, launch_chromium
from playwright.sync_api import expect, sync_playwright

from schotten_env.records import write_records

PATIENCE_MS = 180_000  # the first request may wait for the compiler
LAPTOP = {"width": 1280, "height": 680}

expect.set_options(timeout=PATIENCE_MS // 3)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="session")
def running_server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("games"))
    yield server
    server.kill()


@pytest.fixture
def server(running_server):
    for path in running_server.folder.iterdir():
        path.unlink()
    return running_server


@pytest.fixture
def errors():
    found = []
    yield found
    assert found == []


@pytest.fixture
def page(browser, server, errors):
    context = browser.new_context(base_url=server.address, viewport=LAPTOP, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE_MS)
    context.on("console", lambda message: message.type in ("error", "warning") and errors.append(message.text))
    context.on("weberror", lambda error: errors.append(str(error.error)))
    context.on("request", lambda request: request.url.startswith(server.address) or errors.append(request.url))
    yield server.admit(context.new_page())
    context.close()


@pytest.fixture
def sit(page, server):
    """Save a record as `game.jsonl`, and open it for play."""

    def open_game(record):
        write_records(server.folder / "game.jsonl", [record])
        page.goto("#/play/game")
        await_turn(page)

    return open_game

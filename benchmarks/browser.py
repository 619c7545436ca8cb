"""How long a click takes to get the opponent's reply on the board, in Chromium, with animation off.

    python benchmarks/browser.py [--games 10]

The peer is a request that the server does no work for, from the same page.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from timing import print_table

sys.path.append(str(Path(__file__).parents[1] / "tests" / "helpers"))
from browsing import Server, await_turn, launch_chromium, press

# From the click on a stone until the frame after the one in which it is the person's turn again.
TIME_A_MOVE = """async () => {
    const listed = () => document.querySelectorAll(".moves li").length;
    const frame = () => new Promise(requestAnimationFrame);
    document.querySelector(".board button.card")?.click();
    await frame();
    const [before, started] = [listed(), performance.now()];
    document.querySelector(".target, .prompt .primary").click();
    const isAsked = () => document.querySelector(".prompt:not(.busy) :is(.status.near, .status.over)");
    while (listed() === before || !isAsked()) await frame();
    await frame();
    return performance.now() - started;
}"""
TIME_A_REQUEST = """async () => {
    const started = performance.now();
    await (await fetch("icon.svg")).text();
    return performance.now() - started;
}"""


def time_games(page: Page, opponent: str, games: int) -> list[str]:
    moves, requests = [], []
    for _ in range(games):
        page.goto("#/play")
        page.get_by_text(opponent, exact=True).first.click()
        press(page, "Deal")
        await_turn(page)
        while not page.locator(".status.over").count():
            moves.append(page.evaluate(TIME_A_MOVE))
            requests.append(page.evaluate(TIME_A_REQUEST))
    median, peer = statistics.median(moves), statistics.median(requests)
    figures = (median, statistics.quantiles(moves, n=20)[-1], peer, median / peer)
    return [opponent, str(len(moves)), *(f"{figure:.0f}" for figure in figures)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--games", type=int, default=10)
    games = parser.parse_args().games
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        server = Server(folder)
        try:
            page = launch_chromium(playwright).new_page(base_url=server.address, reduced_motion="reduce")
            server.admit(page)
            while page.request.get(f"/api/status?token={server.secret}").json()["preparing"]:
                page.wait_for_timeout(500)
            rows = [time_games(page, opponent, games) for opponent in ("Champion", "Seer")]
        finally:
            server.kill()
    print_table(["Opponent", "Clicks", "Median ms", "95th percentile", "A bare request, ms", "Ratio"], rows)

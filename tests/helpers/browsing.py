"""A real server, and a page of it as a person uses it."""

import os
import re
import shutil
import subprocess
import sys

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


def launch_chromium(playwright):
    """The one that `CHROMIUM` names, or else the one on the path."""
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    assert path, "Install Chromium, or set CHROMIUM to its path."
    return playwright.chromium.launch(executable_path=path)


class Server:
    def __init__(self, folder, *agents):
        self.folder, self.agents, self.port = folder, agents, 0
        self.start()

    def start(self):
        command = [
            sys.executable,
            "-m",
            "training",
            "serve",
            "--no-browser",
            f"--port={self.port}",
            "--games",
            self.folder,
            *self.agents,
        ]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        printed = re.search(r"(http://127\.0\.0\.1:(\d+)/)\?token=(\w+)", self._process.stdout.readline())
        self.address, self.port, self.secret = printed.groups()

    def admit(self, page):
        """Open the printed address, after which the browser needs the secret no more."""
        page.goto(f"{self.address}?token={self.secret}")
        page.locator(".level").first.wait_for()
        return page

    def kill(self):
        self._process.kill()
        self._process.communicate()


def card(page, name, within=".board"):
    return page.locator(f'{within} button[data-card="{name}"]').first


def pick(button):
    """Click a card on its band, since others may cover the rest."""
    is_far = button.evaluate("card => card.matches('.side.far *')")
    button.click(position={"x": 15, "y": button.bounding_box()["height"] - 8 if is_far else 8})


def place(page, *parts):
    """A lit place, such as ("side", player, stone from 0)."""
    return page.locator(f'[data-place="{"-".join(map(str, parts))}"]')


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def await_turn(page, after=-1):
    """Until more than `after` moves are listed, and the person is asked again or the game is over."""
    page.wait_for_function(
        """after => document.querySelector(".prompt")?.textContent.includes("Deal the next round")
            || (document.querySelectorAll(".moves li").length > after
                && document.querySelector(".prompt:not(.busy) :is(.status.near, .status.over)"))""",
        arg=after,
    )


def moves_listed(page):
    return page.locator(".moves li").count()


def play(page, move, player=0):
    """A move in the notation, by clicks on the board alone."""
    before = moves_listed(page)
    verb, name, stone = re.fullmatch(r"(?:([a-z]+) )?(\w+)(?:@(\d))?", move).groups()
    if verb == "draw":
        place(page, "deck", name).click()
    else:
        pick(card(page, name))
        (place(page, "side", player, int(stone) - 1) if stone else page.locator(".bar .target")).click()
    await_turn(page, before)


def play_anything(page):
    """The first move on offer, or the button that the page waits for."""
    before = moves_listed(page)
    if not page.locator(".target, .prompt .primary").count():
        pick(page.locator(".board button.card:not(.dimmed, [aria-disabled])").first)
    page.locator(".target, .prompt .primary").first.click()
    await_turn(page, before)


def play_to_the_end(page):
    await_turn(page)
    while not page.get_by_text("Review this game").count():
        play_anything(page)

"""Going through a recorded game."""

import sys
from pathlib import Path

from schotten_env.records import Record
from schotten_env.rendering.files import write_gif, write_png
from training.terminal.screen import Screen
from training.terminal.story import Moment, Story

_PROMPT = "Enter: next, b: back, a number: that move, e: end, q: quit> "


def moments_of(record: Record, viewer: int, reveal: bool) -> list[Moment]:
    """The deal, then each move: item N is the table after N moves."""
    story = Story(record, viewer, reveal)
    deal = Moment(0, story.scene(), move="", outcomes=[], new_round=False)
    return [deal, *(story.play(move) for move in record.moves)]


def step_through(moments: list[Moment], start: int) -> None:
    """Show one moment at a time. With no one at the keyboard, show all that are left."""
    screen, last, at = Screen(), len(moments) - 1, start
    _show(screen, moments[at], last)
    while (typed := screen.ask(_PROMPT)) is not None:
        goal = _goal(typed.lower(), at, last)
        if typed.lower() in ("q", "quit", "exit") or (not typed and at == last):
            return
        if goal is None:
            screen.say(f"Type b, e, q, a move from 0 to {last}, or just Enter.")
        else:
            at = goal
            _show(screen, moments[at], last)
    if not sys.stdin.isatty():
        for moment in moments[at + 1 :]:
            _show(screen, moment, last)


def write_pictures(moments: list[Moment], move: int | None, gif: Path | None, png: Path | None) -> None:
    """A picture of the table after `move`, or at the end, and an animation from `move`, or from the deal."""
    if png:
        write_png(png, moments[-1 if move is None else move].scene)
        Screen().say(f"Wrote {png}.")
    if gif:
        write_gif(gif, [moment.scene for moment in moments[move:]])
        Screen().say(f"Wrote {gif}.")


def _goal(typed: str, at: int, last: int) -> int | None:
    goals = {str(number): number for number in range(last + 1)}
    goals |= dict.fromkeys(("", "n", "next"), min(at + 1, last))
    goals |= dict.fromkeys(("b", "back"), max(at - 1, 0))
    goals |= dict.fromkeys(("e", "end"), last)
    return goals.get(typed)


def _show(screen: Screen, moment: Moment, last: int) -> None:
    screen.board(moment.scene)
    screen.say(f"Move {moment.number} of {last}: {moment.move or 'the deal'}.", *moment.outcomes)
    if moment.number == last and moment.scene.to_move is not None:
        screen.say("The record ends here, before the game did.")

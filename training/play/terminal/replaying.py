"""Going through a recorded game."""

import sys
from pathlib import Path

from schotten_env.rendering.files import write_gif, write_png
from training.play.session.hints import Adviser
from training.play.session.history import History, Step
from training.play.terminal.screen import Screen
from training.play.terminal.verdicts import hint_lines

_PROMPT = "Enter: next, b: back, a number: that move, e: end, h: hint, q: quit> "


def step_through(history: History, start: int) -> None:
    """Show one step at a time. With no one at the keyboard, show all that are left."""
    steps, adviser = history.steps, Adviser(history.record.rules)
    screen, last, at = Screen(), len(steps) - 1, start
    _show(screen, steps[at], last)
    while (typed := screen.ask(_PROMPT)) is not None:
        goal = _goal(typed.lower(), at, last)
        if typed.lower() in ("q", "quit", "exit") or (not typed and at == last):
            return
        if typed.lower() in ("h", "hint"):
            screen.say(*_hint(history, at, adviser))
        elif goal is None:
            screen.say(f"Type b, e, h, q, a move from 0 to {last}, or just Enter.")
        else:
            at = goal
            _show(screen, steps[at], last)
    if not sys.stdin.isatty():
        for step in steps[at + 1 :]:
            _show(screen, step, last)


def write_pictures(steps: list[Step], move: int | None, gif: Path | None, png: Path | None) -> None:
    """A picture of the table after `move`, or at the end, and an animation from `move`, or from the deal."""
    if png:
        write_png(png, steps[-1 if move is None else move].scene)
        Screen().say(f"Wrote {png}.")
    if gif:
        write_gif(gif, [step.scene for step in steps[move:]])
        Screen().say(f"Wrote {gif}.")


def _hint(history: History, at: int, adviser: Adviser) -> list[str]:
    """For the decision at hand. If that would give away a hidden hand, or the game is over, for the last one seen."""
    for made in range(at, -1, -1):
        game = history.record.game(made)
        if not game.is_over and (history.reveal or game.to_move == history.viewer):
            name, played = history.steps[0].scene.names[game.to_move], history.record.moves[made : made + 1]
            heading = f"Move {made + 1} ({name})" + "".join(f" was {move}" for move in played)
            return [f"{heading}.", *hint_lines(adviser.judge.advise(game, *played), adviser.name, *played)]
    return ["No decision has been made from this seat yet. Step on, or use --reveal."]


def _goal(typed: str, at: int, last: int) -> int | None:
    goals = {str(number): number for number in range(last + 1)}
    goals |= dict.fromkeys(("", "n", "next"), min(at + 1, last))
    goals |= dict.fromkeys(("b", "back"), max(at - 1, 0))
    goals |= dict.fromkeys(("e", "end"), last)
    return goals.get(typed)


def _show(screen: Screen, step: Step, last: int) -> None:
    screen.board(step.scene)
    screen.say(f"Move {step.number} of {last}: {step.move or 'the start'}.", *step.outcomes())
    if step.number == last and step.scene.to_move is not None:
        screen.say("The record ends here, before the game did.")

"""Compiling or loading the machine code while the page is already open, in the order in which it is likely needed."""

from schotten_env.game import Game
from schotten_env.records import Record
from schotten_env.rules import Rules
from training.agents.loading import load_agent
from training.analysis.analyse import analyse
from training.play.session.history import History
from training.play.web.views import Json


class Preparation:
    def __init__(self) -> None:
        self.progress: Json | None = None  # while it runs

    def run(self) -> None:
        parts = {
            "the rules": _use_rules,
            "the bots": lambda: _use_agent("noisy:0.5:heuristic"),
            "the champion": lambda: _use_agent("champion"),
            "search": lambda: _use_agent("search:1:champion"),
            "analysis": lambda: analyse(Game(0), effort=0.1),
        }
        try:
            for done, (name, use) in enumerate(parts.items()):
                self.progress = {"part": name, "done": done, "parts": len(parts)}
                use()
        finally:
            self.progress = None


def _use_rules() -> None:
    history = History(Record(Rules(), 0, ("", ""), []), 0)
    while not history.game.is_over:
        history.play(history.game.legal_moves()[0])


def _use_agent(text: str) -> None:
    for tactics in (False, True):
        load_agent(text, tactics=tactics).act(Game(0, tactics=tactics).observe(0))

"""Reviews in progress. A page asks again until one is done, so it sees progress, and leaving stops the work."""

import threading
import time
from collections.abc import Container

from schotten_env.records import Record
from training.analysis.judge import Judge
from training.analysis.results import Decision, tally
from training.play.web import views
from training.play.web.views import Json

_SLICE_SECONDS = 0.3


class Reviewing:
    def __init__(self, record: Record, judge: Judge, players: Container[int]) -> None:
        self._record, self._judge, self._shown = record, judge, list[Json]()
        self._waiting = judge.decisions(record, players)
        self._decisions: list[Decision] = []
        self._lock = threading.Lock()

    def more(self) -> Json:
        """All that is known after another slice of work."""
        with self._lock:
            deadline, done = time.monotonic() + _SLICE_SECONDS, False
            for decision in self._waiting:
                self._decisions.append(decision)
                self._shown.append(views.decision(decision, self._record, self._judge))
                if time.monotonic() > deadline:
                    break
            else:
                done = True
            tallies = [tally([each for each in self._decisions if each["player"] == player]) for player in range(2)]
            return {"done": done, "tallies": tallies, "decisions": list(self._shown)}

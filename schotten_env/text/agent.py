"""An agent that is asked in words."""

import threading
from collections.abc import Callable, Sequence
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

from schotten_env.bots.base import RETRIES, CheckedAgent, IllegalAnswers, Observation, answer_each, each_observation
from schotten_env.bots.draws import Keys
from schotten_env.engine.actions import NO_ACTION
from schotten_env.errors import IllegalMove, SchottenError, shown, whole_number
from schotten_env.rules import Rules
from schotten_env.text.answers import find_move
from schotten_env.text.describing import describe
from schotten_env.type_aliases import Bytes, Integers

_REQUEST = "Choose one of the legal moves. You may think first. End with a line that reads 'Move:' and then your move."
_QUOTED = 200  # characters from the end of a refused answer


class TextAgent(CheckedAgent):
    """An `Agent` made of a function that answers in text, such as a call to a language model (LLM).

    Args:
        ask: Maps a prompt, which `describe` writes, to an answer whose last line gives the move.
        retries: How often an answer with no legal move is asked for again, before `IllegalMove` is raised.
        concurrency: The most threads that call `ask` at once, for a batch of games.
    """

    is_remote = True

    def __init__(self, ask: Callable[[str], str], *, retries: int = 2, concurrency: int = 32, **rules: Any) -> None:
        if not callable(ask):
            raise SchottenError(f"A TextAgent takes a function from a prompt to its answer, not {shown(ask)}.")
        self._ask, self._options = ask, rules
        self.retries = whole_number("retries", retries, 0, 100)
        self.concurrency = whole_number("concurrency", concurrency, 1, 1024)
        self.rules = Rules.of(rules) if rules else None  # what an evaluation then plays by default

    def _decide(self, observations: Bytes, masks: Bytes, keys: Keys) -> Integers:
        rows = list(each_observation({"observation": observations, "action_mask": masks}))
        stopped, refusals = threading.Event(), RETRIES.get([])
        if (threads := min(self.concurrency, len(rows))) == 1:
            return np.array(answer_each(lambda row: self._move(row, stopped, refusals), rows))
        try:
            answers = _answer_in_threads(lambda row: self._move(row, stopped, refusals), rows, threads)
        finally:  # after an error or Ctrl-C, nothing more is asked: answers may cost money
            stopped.set()
        actions = [NO_ACTION if isinstance(answer, IllegalMove) else answer for answer in answers]
        if NO_ACTION in actions:
            raise IllegalAnswers(str(answers[actions.index(NO_ACTION)]), actions)
        return np.array(actions)

    def _move(self, obs: Observation, stopped: threading.Event, refusals: list[str]) -> int:
        prompt, asked = f"{describe(obs, **self._options)}\n\n{_REQUEST}", 0
        while not stopped.is_set():
            try:
                answer, asked = self._ask(prompt), asked + 1
            except BaseException as error:
                if not isinstance(error, IllegalMove):
                    stopped.set()
                raise
            if not isinstance(answer, str):
                raise SchottenError(f"A TextAgent's function must return the answer as text, not {shown(answer)}.")
            try:
                return find_move(answer, obs)
            except IllegalMove as why:
                refusal = f"{why} That was answer {asked}, which ended {answer[-_QUOTED:]!r}."
                if asked > self.retries:
                    raise IllegalMove(refusal) from None
                refusals.append(refusal)
                prompt += f"\n\nYour answer was refused. {refusal} Answer again."
        return NO_ACTION  # the error that stopped the asking is raised in its place


def _answer_in_threads(
    ask: Callable[[Observation], int], rows: Sequence[Observation], threads: int
) -> list[int | IllegalMove]:
    """Each row's action or `IllegalMove`. Any other error is raised at once.

    The threads are daemons, since a `ThreadPoolExecutor` would hold up Python's exit until each reply came.
    """
    waiting, done = iter(list(enumerate(rows))), SimpleQueue[tuple[int, Any]]()

    def work() -> None:
        for index, row in waiting:
            try:
                done.put((index, ask(row)))
            except BaseException as error:
                done.put((index, error))

    for _ in range(threads):
        threading.Thread(target=work, daemon=True).start()
    answers: dict[int, int | IllegalMove] = {}
    while len(answers) < len(rows):
        try:
            index, answer = done.get(timeout=0.1)  # on Windows, Ctrl-C does not end a wait
        except Empty:
            continue
        if not isinstance(answer, int | IllegalMove):
            raise answer
        answers[index] = answer
    return [answers[index] for index in range(len(rows))]

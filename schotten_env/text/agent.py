"""An agent that is asked in words."""

import concurrent.futures
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from schotten_env.bots.base import CheckedAgent, IllegalAnswers, Observation, answer_each, each_observation
from schotten_env.engine.actions import NO_ACTION
from schotten_env.errors import IllegalMove, SchottenError, shown, whole_number
from schotten_env.rules import Rules
from schotten_env.text.answers import find_move
from schotten_env.text.describing import describe
from schotten_env.type_aliases import Bytes, Integers

_REQUEST = "Choose one of the legal moves. You may think first. End with a line that reads 'Move:' and then your move."
_QUOTED = 200  # characters from the end of a refused answer


class TextAgent(CheckedAgent):
    """Makes an agent of `ask(prompt) -> answer`, such as a call to a language model. The prompt is from `describe`.

    An answer with no legal move, or with several, is told why and asked again, up to `retries` times. After that the
    agent raises `IllegalMove`. For a batch of games, `ask` is called from up to `concurrency` threads at once.
    """

    waits = True

    def __init__(self, ask: Callable[[str], str], *, retries: int = 2, concurrency: int = 32, **rules: Any) -> None:
        if not callable(ask):
            raise SchottenError(f"A TextAgent takes a function from a prompt to its answer, not {shown(ask)}.")
        self._ask, self._options = ask, rules
        self.retries = whole_number("retries", retries, 0, 100)
        self.concurrency = whole_number("concurrency", concurrency, 1, 1024)
        self.rules = Rules.of(rules) if rules else None  # what an evaluation then plays by default

    def _decide(self, observations: Bytes, masks: Bytes) -> Integers:
        rows, stopped = each_observation({"observation": observations, "action_mask": masks}), threading.Event()
        if min(self.concurrency, len(masks)) == 1:
            return np.array(answer_each(lambda row: self._move(row, stopped), rows))
        pool = concurrent.futures.ThreadPoolExecutor(self.concurrency)
        try:
            answers = [pool.submit(self._move, row, stopped) for row in rows]
            for answer in concurrent.futures.as_completed(answers):
                if (error := answer.exception()) and not isinstance(error, IllegalMove):
                    raise error
            actions = [NO_ACTION if answer.exception() else answer.result() for answer in answers]
            if NO_ACTION in actions:
                raise IllegalAnswers(str(answers[actions.index(NO_ACTION)].exception()), actions)
            return np.array(actions)
        finally:  # after an error or Ctrl-C, nothing more is asked: answers may cost money
            stopped.set()
            pool.shutdown(wait=False, cancel_futures=True)

    def _move(self, obs: Observation, stopped: threading.Event) -> int:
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
                prompt += f"\n\nYour answer was refused. {refusal} Answer again."
        return NO_ACTION  # the error that stopped the asking is raised in its place

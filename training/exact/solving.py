"""An equilibrium of a small game: `solve`."""

import dataclasses
import functools
import math
import numbers
from typing import Any

from schotten_env.errors import SchottenError, shown
from schotten_env.rules import Rules
from schotten_env.type_aliases import Doubles
from training.exact.cfr import average_plans
from training.exact.nash import NashAgent, NashTable
from training.exact.sequence_form import SequenceForm, named_hidden_cards, sequence_form
from training.progress import progress_bar

TOLERANCE, LEAST_TOLERANCE = 1e-5, 1e-9
_CHECK_EVERY = 8  # iterations. A check costs about half of one


@dataclasses.dataclass(frozen=True)
class Solution:
    """An approximate Nash equilibrium of a small game.

    Attributes:
        value: Player 0's expected result, from -1 to 1. It is within `nash_conv` of the game's exact value.
        nash_conv: How far the solution is from unbeatable.
        information_states, histories: The size of the game's tree.
        iterations: How many of CFR+ it took.
        face_up: Whether the start names hidden cards, which both players then know.
    """

    value: float
    nash_conv: float
    information_states: int
    histories: int
    iterations: int
    face_up: bool
    _game: SequenceForm = dataclasses.field(repr=False, compare=False)
    _plan: Doubles = dataclasses.field(repr=False, compare=False)

    def agent(self, seed: int = 0) -> NashAgent:
        """The solution as an agent with `act`, `act_batch` and `probabilities`, which draws its moves by `seed`."""
        return NashAgent(self._table, seed)

    @functools.cached_property
    def _table(self) -> NashTable:
        return NashTable(self._game, self._plan)


def solve(
    start: Any, tolerance: float = TOLERANCE, *, face_up: bool = False, progress: bool = True, **rules: Any
) -> Solution:
    """Find an equilibrium of a small game, by predictive CFR+. A game that is too large is refused within seconds.

    Args:
        start: Where the game begins: "small", "medium", "large", or a position as a file, a dict or a `Game`.
        tolerance: The NashConv to stop at, from 1e-9 to 1.
        face_up: Let both players know the hidden cards that the start names. Otherwise such a start is refused.
        progress: Whether long work shows progress on stderr.
    """
    if not (isinstance(tolerance, numbers.Real) and LEAST_TOLERANCE <= tolerance <= 1):
        raise SchottenError(f"tolerance must be a number from {LEAST_TOLERANCE} to 1, not {shown(tolerance)}.")
    return solution_of(sequence_form(Rules.of({**rules, "start": start}), progress, face_up), tolerance, progress)


@functools.lru_cache(maxsize=1)
def nash_table(rules: Rules, face_up: bool) -> NashTable:
    """What the agent `nash` plays from."""
    return solution_of(sequence_form(rules, True, face_up), TOLERANCE, progress=True)._table


def solution_of(game: SequenceForm, tolerance: float, progress: bool) -> Solution:
    least = 2.0
    with progress_bar(progress) as report:
        for iterations, plan in enumerate(average_plans(game), 1):
            if iterations % _CHECK_EVERY:
                continue
            if (gap := game.nash_conv(plan)) <= tolerance:
                break
            least = min(least, gap)
            report(math.sqrt(tolerance / least), f"NashConv {gap:.1e}")  # which falls about as iterations ** -2
    face_up = bool(named_hidden_cards(game.rules))
    return Solution(game.value(plan), gap, len(game.infostates), game.histories, iterations, face_up, game, plan)

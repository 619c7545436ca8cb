"""A small game in sequence form (von Stengel, 1996), and best responses in it.

A policy gives each sequence its probability within its information state. A plan gives it the product of those along
the player's own way there. One array holds both players' sequences, and the expected result is bilinear in their plans.
"""

import math
from collections.abc import Iterator

import numpy as np
import psutil

from schotten_env.compiling import compiled_kernel
from schotten_env.core.deals import start_of
from schotten_env.core.notation import card_name
from schotten_env.core.observations import Observation, observe_states
from schotten_env.engine.bits import members_of
from schotten_env.engine.cards import deck_of
from schotten_env.engine.state import STATE, States
from schotten_env.errors import SchottenError
from schotten_env.rules import Rules
from schotten_env.type_aliases import Doubles, Integers
from training.exact.histories import estimate_histories, follow_paths, root_history
from training.exact.walk import Walk
from training.progress import progress_bar

MAX_HISTORIES = 50_000_000
BYTES_PER_HISTORY = 160  # at most, up to the making of `nash`. Open hands have the most, and took 133
CHUNK = 4096  # information states that are observed at a time

BRANCHING = np.dtype([("parent", np.int32), ("first", np.int32), ("stop", np.int32)])


class Unsolvable(SchottenError):
    """A game for which there is no exact answer here."""


class SequenceForm:
    def __init__(self, rules: Rules, progress: bool = False) -> None:
        self.rules, self._root = rules, _solvable_root(rules)
        walk, expected, limit = Walk(self._root), estimate_histories(self._root), _history_limit()
        if expected > limit:
            raise _too_large(f"about {_rounded(expected)}")
        with progress_bar(progress) as report:
            for self.histories in walk:
                if self.histories > limit:
                    raise _too_large(f"more than {_rounded(limit)}")
                report(min(self.histories / expected, 0.99), f"{self.histories:,} histories listed")
        self.infostates, self.actions = walk.infostates, walk.actions
        self._paths, self._payoffs = walk.paths, walk.payoffs
        self._firsts = self.infostates["first"].copy()
        self.treeplexes = [self._treeplex(player) for player in range(2)]

    def observe(self, infostates: Integers) -> Observation:
        """What the player to move is shown in each."""
        chosen, states = self.infostates[infostates], np.empty(len(infostates), STATE)
        starts = chosen["path"].copy()
        follow_paths(self._root, self._paths, starts, starts + chosen["path_length"], states)
        return observe_states(states, self.rules.tactics)

    def sequences(self, infostates: Integers) -> tuple[Integers, Integers]:
        """All the sequences of these information states, each after the row of its own among them."""
        chosen = self.infostates[infostates]
        rows = np.repeat(np.arange(len(chosen)), chosen["actions"])
        return rows, np.arange(len(rows)) + (chosen["first"] - np.cumsum(chosen["actions"]) + chosen["actions"])[rows]

    def line(self, infostate: int) -> Integers:
        """The player's information states from the start up to this one."""
        line = [infostate]
        while (parent := self.infostates["parent"][line[0]]) > 1:
            line.insert(0, int(np.searchsorted(self._firsts, parent, side="right")) - 1)
        return np.array(line)

    def plan(self, policy: Doubles) -> Doubles:
        plan = np.ones(len(self.actions))
        for treeplex in self.treeplexes:
            fill_plan(treeplex, policy, plan)
        return plan

    def utilities(self, plan: Doubles, player: int, out: Doubles) -> Doubles:
        """What each sequence of a player earns against the other's plan, in the endings that follow it at once."""
        out.fill(0)
        _add_payoffs(self._payoffs, plan, player, out)
        return out

    def value(self, plan: Doubles) -> float:
        """Player 0's expected result."""
        return float((self.utilities(plan, 0, np.empty_like(plan)) * plan).sum())

    def best_response_values(self, plan: Doubles) -> list[float]:
        """For each seat, the most that a player with perfect recall can expect there against the plan."""
        values, scratch = [], np.empty_like(plan)
        for player, treeplex in enumerate(self.treeplexes):
            _add_best_values(treeplex, self.utilities(plan, player, scratch))
            values.append(float(scratch[player]))
        return values

    def nash_conv(self, plan: Doubles) -> float:
        return max(0.0, sum(self.best_response_values(plan)))

    def _treeplex(self, player: int) -> States:
        own = self.infostates["player"] == player
        treeplex = np.empty(np.count_nonzero(own), BRANCHING)
        treeplex["parent"], treeplex["first"] = self.infostates["parent"][own], self.infostates["first"][own]
        treeplex["stop"] = treeplex["first"] + self.infostates["actions"][own]
        return treeplex


def sequence_form(rules: Rules, progress: bool = False, face_up: bool = False) -> SequenceForm:
    """The game of these rules. The latest one is kept, and let go before another is made."""
    if not face_up and (named := named_hidden_cards(rules)):
        raise Unsolvable(
            f"The start names hidden cards ({', '.join(named[:4])}{', ...' * (len(named) > 4)}). Every game would have "
            "them in the same place, so in an exact answer both players would know them. For advice at a real table, "
            'use `schotten analyse`. For a small game, write "?" for each card in a hand, and leave out the decks. '
            "To solve it with those cards face up, give solve or nash-conv --face-up (in Python, face_up=True), and "
            "call the agent nash:face-up."
        )
    if rules not in _latest:
        _latest.clear()
        _latest[rules] = SequenceForm(rules, progress)
    return _latest[rules]


_latest: dict[Rules, SequenceForm] = {}


def named_hidden_cards(rules: Rules) -> list[str]:
    """The cards that the start names in a hand or a deck, unless both players can work out where they are."""
    named = []
    for state, unknown in start_of(rules):
        for deck, size in enumerate(state["deck_sizes"].tolist()):
            held = [card for hand in state["hands"] for card in members_of(hand) if deck_of(card) == deck]
            hidden = [*held, *state["decks"][deck, :size].tolist()]
            if size and len(set(map(card_name, hidden))) > 1:
                named += [card_name(card) for card in hidden if card not in members_of(unknown)]
    return named


def chunks(infostates: Integers, size: int = CHUNK) -> Iterator[Integers]:
    return (infostates[start : start + size] for start in range(0, len(infostates), size))


def _solvable_root(rules: Rules) -> States:
    if not len(start := start_of(rules)):
        raise Unsolvable(
            "The whole game is far too large for an exact answer. Give a start, such as small, medium, large, with "
            "--start (in Python, start=...)."
        )
    if (left := rules.rounds - int(start["state"]["rounds_played"][0])) > 1:
        raise Unsolvable(
            f"A series has an exact answer only in its last round, and this start has {left} rounds to play. "
            "Play one round, or set the start's 'rounds_played' and 'points'."
        )
    return root_history(start)


def _history_limit() -> float:
    return min(MAX_HISTORIES, psutil.virtual_memory().total / BYTES_PER_HISTORY)


def _too_large(histories: str) -> Unsolvable:
    why = "" if _history_limit() == MAX_HISTORIES else " in this machine's memory"
    return Unsolvable(
        f"This start is too large for an exact answer: it has {histories} histories, and the limit{why} is "
        f"{_rounded(_history_limit())}. Discard more cards (any that a start does not name, tactic cards too, are in "
        "the decks), or leave fewer stones open."
    )


def _rounded(number: float) -> str:
    return f"{round(number, 1 - int(math.log10(number))):,.0f}" if number < 1e12 else f"{number:.0e}"


@compiled_kernel
def fill_plan(treeplex: States, policy: Doubles, plan: Doubles) -> None:
    for infostate in treeplex:
        for sequence in range(infostate.first, infostate.stop):
            plan[sequence] = plan[infostate.parent] * policy[sequence]


@compiled_kernel
def _add_payoffs(payoffs: States, plan: Doubles, player: int, utilities: Doubles) -> None:
    sign = 1 - 2 * player
    for payoff in payoffs:
        utilities[payoff.sequences[player]] += sign * payoff.value * plan[payoff.sequences[1 - player]]


@compiled_kernel
def _add_best_values(treeplex: States, utilities: Doubles) -> None:
    """From the last decisions back, add to each sequence what the best play after it earns."""
    for index in range(len(treeplex) - 1, -1, -1):
        infostate, best = treeplex[index], -np.inf
        for sequence in range(infostate.first, infostate.stop):
            best = max(best, utilities[sequence])
        utilities[infostate.parent] += best

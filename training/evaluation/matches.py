"""One agent against others: `evaluate`."""

import contextlib
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from schotten_env.engine.state import ADJACENT, ENDING_NAMES, FIVE, FORFEIT, POINTS, STALEMATE
from schotten_env.errors import SchottenError, whole_number
from schotten_env.notices import notify
from training.agents.loading import Named, find_agents, rules_for
from training.evaluation.arena import Arena, first_deal_seed
from training.evaluation.intervals import PairedScore
from training.evaluation.parallel import MAX_WORKERS, Job, play_chunks
from training.evaluation.recording import recording
from training.evaluation.referee import Outcome, Pair

MAX_GAMES = 10_000_000
MAX_RECORDED_ROUNDS = 200_000  # more could pass the size that `read_records` accepts
MAX_AGENTS = 100
MAX_SEED = 2**64 - 1


class Result(TypedDict):
    """A match from the agent's side, as plain JSON. The last four dicts have the keys `agent` and `opponent`.

    Attributes:
        agent, opponent: Their names.
        games, wins, draws, losses: Counts of games. A series is one game.
        score: The wins plus half the draws, over the games.
        ci95: The score's 95% confidence interval, as `[low, high]`.
        score_by_seat: The score when moving `first`, and `second`.
        wins_by, losses_by: Games by their ending: `adjacent`, `five`, `stalemate`, `points` or `forfeit`.
        illegal_moves: Illegal or late answers, of both sides together.
        cpu_ms_per_move: Each side's CPU time for a decision. For a program or a `TextAgent`, the time waited.
        illegal_moves_by, moves_by, retries_by: Each side's illegal answers, decisions, and repeated requests.
    """

    agent: str
    opponent: str
    games: int
    wins: int
    draws: int
    losses: int
    score: float
    ci95: list[float]
    score_by_seat: dict[str, float]
    wins_by: dict[str, int]
    losses_by: dict[str, int]
    cpu_ms_per_move: dict[str, float]
    illegal_moves: int
    illegal_moves_by: dict[str, int]
    moves_by: dict[str, int]
    retries_by: dict[str, int]


def evaluate(
    agent: Any,
    opponents: Any = ("heuristic",),
    games: int = 2000,
    seed: int = 0,
    *,
    record: str | os.PathLike[str] | None = None,
    illegal: str = "raise",
    workers: int | None = None,
    progress: bool = True,
    trust_code: bool = False,
    **rules: Any,
) -> list[Result]:
    """Score an agent against each opponent, with every deal played from both seats.

    Rule options default to those that a checkpoint was trained for.

    Args:
        agent: An agent, or its name as for `load_agent`. `{"name": agent}` sets what the results call it.
        opponents: One such agent, a list of them, or a mapping from names to them. All meet the same deals.
        games: Games against each opponent, an even number.
        seed: Seeds the deals, and the agents that are given by name.
        record: A new file to save the games in. It keeps those played so far if an agent fails or a signal comes.
        illegal: What an illegal or late answer does: "raise", "forfeit" the game, or play a "random" move.
        workers: Processes to use. By default all cores, once the work proves long. Agent objects stay in the caller's.
        progress: Whether long work shows progress on stderr.
        trust_code: Whether a checkpoint may import the user code that it names.

    Returns:
        A `Result` for each opponent, in their order.
    """
    agents = [*agent_list(agent if isinstance(agent, Mapping) else [agent]), *(others := agent_list(opponents))]
    whole_number("The number of agents to evaluate", len(agents) - len(others), 1, 1)
    whole_number("The number of opponents", len(others), 1, MAX_AGENTS)
    check_settings(seed, workers, games, len(others))
    chosen = rules_for(agents, rules)
    room = MAX_RECORDED_ROUNDS // (1 if chosen.start is None else 2)  # a position takes more than a round's moves
    if record is not None and games * len(others) * chosen.rounds > room:
        raise SchottenError(f"A record can hold {room:,} such rounds in all. Play fewer games to record.")
    arena = Arena(find_agents(agents, chosen, trust_code), chosen, record is not None, illegal)
    first_seeds = {(0, index): first_deal_seed(seed) for index in range(1, len(agents))}
    return [tally.result() for tally in play_matches(arena, first_seeds, games, workers, progress, record)]


def agent_list(agents: Any) -> list[Any]:
    """One agent, several, or a mapping from names to agents, as a list."""
    if isinstance(agents, Mapping):
        return [Named(str(name), agent) for name, agent in agents.items()]
    is_one = isinstance(agents, str) or hasattr(agents, "act") or not isinstance(agents, Iterable)
    return [agents] if is_one else list(agents)


def check_settings(seed: int, workers: int | None, games: int = 2, matches: int = 1) -> None:
    whole_number("games", games, 2, MAX_GAMES)
    if games % 2:
        raise SchottenError(f"games must be even, since each deal is played from both seats. Try {games + 1}.")
    if games * matches > MAX_GAMES:
        raise SchottenError(f"{matches} matches of {games:,} games are more than {MAX_GAMES:,} in all. Play fewer.")
    whole_number("seed", seed, 0, MAX_SEED)
    if workers is not None:
        whole_number("workers", workers, 1, MAX_WORKERS)


class Tally:
    """The running totals of a match."""

    def __init__(self, arena: Arena, pair: Pair) -> None:
        self.arena, self.pair, self.score = arena, pair, PairedScore()
        self.games = np.zeros((2, 3, len(ENDING_NAMES)), np.int64)  # [opened, lost or drawn or won, ending]
        self.moves, self.illegal_moves, self.retries = np.zeros((3, 2), np.int64)
        self.cpu_seconds = np.zeros(2)

    def add(self, outcome: Outcome) -> None:
        self.score.add(outcome.results)
        np.add.at(self.games, (outcome.opened.astype(np.int64), outcome.results + 1, outcome.endings), 1)
        self.moves += outcome.moves
        self.illegal_moves += outcome.illegal_moves
        self.retries += outcome.retries
        self.cpu_seconds += outcome.cpu_seconds

    def result(self) -> Result:
        agent, opponent = self.arena.names(self.pair)
        lost, drawn, won = self.games.sum(axis=0)
        second, first = (self.games.sum(axis=2) @ [0, 0.5, 1] / self.score.deals).tolist()
        endings = [ADJACENT, FIVE, STALEMATE] if self.arena.rules.rounds == 1 else [POINTS]
        endings += [FORFEIT] * (self.arena.illegal == "forfeit")
        return Result(
            agent=agent,
            opponent=opponent,
            games=2 * self.score.deals,
            wins=int(won.sum()),
            draws=int(drawn.sum()),
            losses=int(lost.sum()),
            score=self.score.mean,
            ci95=self.score.interval(),
            score_by_seat={"first": first, "second": second},
            wins_by={ENDING_NAMES[ending]: int(won[ending]) for ending in endings},
            losses_by={ENDING_NAMES[ending]: int(lost[ending]) for ending in endings},
            cpu_ms_per_move=_by_side(1000 * self.cpu_seconds / self.moves),
            illegal_moves=int(self.illegal_moves.sum()),
            illegal_moves_by=_by_side(self.illegal_moves),
            moves_by=_by_side(self.moves),
            retries_by=_by_side(self.retries),
        )


def _by_side(pair: NDArray[Any]) -> dict[str, Any]:
    return dict(zip(("agent", "opponent"), pair.tolist(), strict=True))


def play_matches(
    arena: Arena, first_seeds: dict[Pair, int], games: int, workers: int | None, progress: bool, record: Any = None
) -> list[Tally]:
    """A match for each pair, from its first deal's seed. If one fails or is stopped, the finished ones are reported."""
    tallies = {pair: Tally(arena, pair) for pair in first_seeds}
    chunks = [chunk for pair, first_seed in first_seeds.items() for chunk in arena.chunks(pair, games, first_seed)]
    if not all(participant.build for participant in arena.participants):  # the caller's own objects stay here
        workers = 1
    played = play_chunks(Job(arena.play, arena.warm_up), chunks, [2 * each.deals for each in chunks], workers, progress)
    with contextlib.closing(played), recording(record) as lines:  # closing ends the workers
        try:
            for chunk, outcome in played:
                tally = tallies[chunk.participants]
                if progress and outcome.first_illegal and not tally.illegal_moves.any():
                    notify(f"{outcome.first_illegal}\nThe match goes on, and counts such answers.")
                tally.add(outcome)
                lines += outcome.lines
        except BaseException:
            for tally in tallies.values():
                if progress and 2 * tally.score.deals == games:
                    agent, opponent = arena.names(tally.pair)
                    notify(f"Finished: {agent} scored {tally.score.mean:.1%} against {opponent} in {games:,} games.")
            raise
    return list(tallies.values())

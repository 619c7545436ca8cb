"""One agent against others: `evaluate`."""

import collections
import contextlib
import os
from collections.abc import Generator, Iterable, Mapping
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from schotten_env.engine.state import ADJACENT, ENDING_NAMES, FIVE, FORFEIT, POINTS, STALEMATE
from schotten_env.errors import SchottenError, whole_number
from schotten_env.notices import notify
from training.agents.loading import Named, find_agents, rules_for, unnamed
from training.evaluation.arena import Arena, first_deal_seed
from training.evaluation.intervals import PairedScore
from training.evaluation.parallel import MAX_WORKERS, play_arena
from training.evaluation.recording import record_games
from training.evaluation.referee import Chunk, Outcome

MAX_GAMES = 10_000_000
MAX_RECORDED_ROUNDS = 200_000  # more could pass the size that `read_records` accepts
MAX_AGENTS = 100
MAX_SEED = 2**64 - 1


class Result(TypedDict):
    """A match, from the agent's side, as plain JSON. docs/evaluation.md explains each figure."""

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
    """Play `games` games against each opponent, each deal from both seats. Returns a result for each opponent.

    Agents are objects, or texts as for `load_agent`. A mapping gives them names. Every opponent meets the same deals.
    `record` names a new file for the games, which keeps those so far if an agent fails or a signal comes. An illegal
    or late answer stops it, unless `illegal` is "forfeit" or "random". A long evaluation shows progress on stderr and,
    if all agents are texts, uses all cores, with the same results; `progress=False` and `workers=1` turn those off.
    """
    agents = [*agent_list(agent if isinstance(agent, Mapping) else [agent]), *(others := agent_list(opponents))]
    whole_number("The number of agents to evaluate", len(agents) - len(others), 1, 1)
    whole_number("The number of opponents", len(agents) - 1, 1, MAX_AGENTS)
    check_settings(seed, workers, games, len(agents) - 1)
    chosen = rules_for(unnamed(agents), rules)
    room = MAX_RECORDED_ROUNDS // (1 if chosen.start is None else 2)  # a position takes more than a round's moves
    if record is not None and games * (len(agents) - 1) * chosen.rounds > room:
        raise SchottenError(f"A record can hold {room:,} such rounds in all. Play fewer games to record.")
    arena = Arena(find_agents(agents, chosen, trust_code), chosen, record is not None, illegal)
    tallies = {(0, index): Tally() for index in range(1, len(agents))}
    chunks = [chunk for pair in tallies for chunk in arena.chunks(pair, games, first_deal_seed(seed))]

    with contextlib.closing(play_matches(arena, chunks, tallies, workers, progress)) as played:  # which ends workers
        if record is None:
            collections.deque(played, maxlen=0)
        else:
            record_games(record, played)
    return [tally.result(arena, pair) for pair, tally in tallies.items()]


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

    def __init__(self) -> None:
        self.score = PairedScore()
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

    def result(self, arena: Arena, pair: tuple[int, int]) -> Result:
        lost, drawn, won = self.games.sum(axis=0)
        second, first = (self.games.sum(axis=2) @ [0, 0.5, 1] / self.score.deals).tolist()
        endings = [ADJACENT, FIVE, STALEMATE] if arena.rules.rounds == 1 else [POINTS]
        endings += [FORFEIT] * (arena.illegal == "forfeit")
        return Result(
            agent=arena.participants[pair[0]].name,
            opponent=arena.participants[pair[1]].name,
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
    arena: Arena, chunks: list[Chunk], tallies: dict[tuple[int, int], Tally], workers: int | None, progress: bool
) -> Generator[tuple[Chunk, Outcome], None, None]:
    """Count each chunk in its pair's tally. If a match fails or is stopped, the scores of those before it are told."""
    left = collections.Counter(chunk.participants for chunk in chunks)
    try:
        for chunk, outcome in play_arena(arena, chunks, workers, progress):
            if progress and outcome.first_illegal and not tallies[chunk.participants].illegal_moves.any():
                notify(f"{outcome.first_illegal}\nThe match goes on, and counts such answers.")
            tallies[chunk.participants].add(outcome)
            left[chunk.participants] -= 1
            yield chunk, outcome
    except BaseException:
        for pair in (pair for pair in tallies if progress and not left[pair]):
            agent, opponent = (arena.participants[index].name for index in pair)
            score = tallies[pair].score
            notify(f"Finished: {agent} scored {score.mean:.1%} against {opponent} in {2 * score.deals:,} games.")
        raise

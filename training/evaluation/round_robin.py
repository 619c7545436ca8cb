"""Every agent against every other: `tournament`."""

import collections
import itertools
import math
import os
from pathlib import Path
from typing import Any

import numpy as np

from schotten_env.errors import SchottenError
from schotten_env.rules import Rules
from training.agents.loading import find_agents, rules_for, unnamed
from training.agents.networks import is_run_folder
from training.evaluation.arena import Arena, first_deal_seed
from training.evaluation.matches import MAX_AGENTS, Tally, agent_list, check_settings, play_matches
from training.evaluation.mixtures import equilibrium_mixture
from training.evaluation.plot_files import plot_file
from training.evaluation.ratings import Rating, Standings, fit_ratings


def tournament(
    agents: Any,
    games: int = 400,
    seed: int = 0,
    *,
    plot: str | os.PathLike[str] | None = None,
    illegal: str = "raise",
    workers: int | None = None,
    progress: bool = True,
    trust_code: bool = False,
    **rules: Any,
) -> Standings:
    """Play `games` games in each pairing of the agents, and rate them. A run's folder alone means all its checkpoints.

    `plot` names a .png, .svg or .pdf file for a picture of the standings. The rest is as for `evaluate`.
    """
    agents = agent_list(agents)
    steps: list[int | None] = [None] * len(agents)
    if len(agents) == 1 and is_run_folder(agents[0]):
        checkpoints = _checkpoints_by_steps(agents[0])
        agents, steps = list(checkpoints.values()), list(checkpoints)
    if not 2 <= len(agents) <= MAX_AGENTS:
        raise SchottenError(
            f"A tournament needs from 2 to {MAX_AGENTS} agents, or a run's folder with that many checkpoints, "
            f"and this has {len(agents)}."
        )
    check_settings(seed, workers, games, math.comb(len(agents), 2))
    chosen = rules_for(unnamed(agents), rules)
    arena = Arena(find_agents(agents, chosen, trust_code), chosen, illegal=illegal)
    with plot_file(plot) as save:
        standings = _standings(arena, _play(arena, games, seed, workers, progress), steps)
        if save:
            from training.evaluation.plots import draw_standings

            save(draw_standings(standings))
    return standings


def _checkpoints_by_steps(folder: str | os.PathLike[str]) -> dict[int, Path]:
    from training.checkpoint import checkpoint_info, find_checkpoint, run_checkpoints

    latest = find_checkpoint(Path(folder), Rules())
    paths = {checkpoint_info(path).steps: path for path in (latest, *run_checkpoints(latest.parent))}
    return dict(sorted(paths.items()))


def _play(arena: Arena, games: int, seed: int, workers: int | None, progress: bool) -> dict[tuple[int, int], Tally]:
    """Each pairing has deals of its own, so that the ratings can treat pairings as independent."""
    tallies = {pair: Tally() for pair in itertools.combinations(range(len(arena.participants)), 2)}
    seeds = {pair: first_deal_seed(seed, stream) for stream, pair in enumerate(tallies)}
    chunks = [chunk for pair in tallies for chunk in arena.chunks(pair, games, seeds[pair])]
    collections.deque(play_matches(arena, chunks, tallies, workers, progress), maxlen=0)
    return tallies


def _standings(arena: Arena, tallies: dict[tuple[int, int], Tally], steps: list[int | None]) -> Standings:
    count = len(arena.participants)
    fit = fit_ratings(count, {pair: tally.score for pair, tally in tallies.items()})
    table: list[list[float | None]] = [[None] * count for _ in range(count)]
    for (first, second), tally in tallies.items():
        table[first][second], table[second][first] = tally.score.mean, 1 - tally.score.mean
    rows = zip(arena.participants, fit.elo.tolist(), fit.reach.tolist(), table, steps, strict=True)
    ratings = [
        Rating(
            agent=participant.name,
            elo=elo,
            ci95=[elo - reach, elo + reach],
            score=sum(score or 0 for score in row) / (count - 1),
            steps=trained,
        )
        for participant, elo, reach, row, trained in rows
    ]
    results = [tally.result(arena, pair) for pair, tally in tallies.items()]
    nash = dict.fromkeys((participant.name for participant in arena.participants), 0.0)
    weights = equilibrium_mixture(np.nan_to_num(np.array(table, float), nan=0.5))
    for participant, weight in zip(arena.participants, weights.tolist(), strict=True):
        nash[participant.name] += weight
    rules = arena.rules.to_dict()
    return Standings(ratings=ratings, bounded=fit.bounded, cross_table=table, nash=nash, results=results, rules=rules)

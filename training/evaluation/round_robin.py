"""Every agent against every other: `tournament`."""

import itertools
import math
import os
from pathlib import Path
from typing import Any

import numpy as np

from schotten_env.errors import SchottenError
from schotten_env.rules import Rules
from training.agents.loading import find_agents, rules_for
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
    """Play a round robin, and rate the agents on the Elo scale.

    Args:
        agents: A list or a mapping of agents, as for `evaluate`. A run's folder alone means all its checkpoints.
        games: Games in each pairing, an even number.
        seed: Seeds the deals, and the agents that are given by name.
        plot: A .png, .svg or .pdf file to draw the standings in.
        illegal: What an illegal or late answer does: "raise", "forfeit" the game, or play a "random" move.
        workers: Processes to use. By default all cores, once the work proves long. Agent objects stay in the caller's.
        progress: Whether long work shows progress on stderr.
        trust_code: Whether a checkpoint may import the user code that it names.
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
    chosen = rules_for(agents, rules)
    arena = Arena(find_agents(agents, chosen, trust_code), chosen, illegal=illegal)
    # Each pairing has its own deals, so that the ratings can treat pairings as independent.
    pairs = itertools.combinations(range(len(agents)), 2)
    first_seeds = {pair: first_deal_seed(seed, stream) for stream, pair in enumerate(pairs)}
    with plot_file(plot) as save:
        standings = _standings(arena, play_matches(arena, first_seeds, games, workers, progress), steps)
        if save:
            from training.evaluation.plots import draw_standings

            save(draw_standings(standings))
    return standings


def _checkpoints_by_steps(folder: str | os.PathLike[str]) -> dict[int, Path]:
    from training.checkpoint import checkpoint_info, find_checkpoint, run_checkpoints

    latest = find_checkpoint(Path(folder), Rules())
    paths = {checkpoint_info(path).steps: path for path in (latest, *run_checkpoints(latest.parent))}
    return dict(sorted(paths.items()))


def _standings(arena: Arena, tallies: list[Tally], steps: list[int | None]) -> Standings:
    names = [participant.name for participant in arena.participants]
    scores = {tally.pair: tally.score for tally in tallies}
    fit, table = fit_ratings(len(names), scores), np.full((len(names), len(names)), np.nan)
    for (first, second), score in scores.items():
        table[first, second], table[second, first] = score.mean, 1 - score.mean
    rows = zip(names, fit.elo.tolist(), fit.reach.tolist(), np.nanmean(table, 1).tolist(), steps, strict=True)
    ratings = [
        Rating(agent=name, elo=elo, ci95=[elo - reach, elo + reach], score=score, steps=trained)
        for name, elo, reach, score, trained in rows
    ]
    nash = dict.fromkeys(names, 0.0)
    for name, weight in zip(names, equilibrium_mixture(np.nan_to_num(table, nan=0.5)).tolist(), strict=True):
        nash[name] += weight
    cells = [[None if math.isnan(score) else score for score in row] for row in table.tolist()]
    results, rules = [tally.result() for tally in tallies], arena.rules.to_dict()
    return Standings(ratings=ratings, bounded=fit.bounded, cross_table=cells, nash=nash, results=results, rules=rules)

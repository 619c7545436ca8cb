"""Whether two configs really differ: `compare`."""

import itertools
import json
import os
import statistics
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from schotten_env.errors import SchottenError, one_of
from schotten_env.rules import Rules
from training.agents.loading import find_agents, rules_for
from training.checkpoint import LATEST, require_trust
from training.config.schema import Config, EvaluationConfig
from training.evaluation.arena import Arena, first_deal_seed
from training.evaluation.exploitability import exploitability
from training.evaluation.intervals import Z95, PairedScore
from training.evaluation.matches import check_settings, play_matches
from training.evaluation.plot_files import plot_file
from training.evaluation.seeds import SeedMean, difference
from training.exact.sequence_form import Unsolvable, sequence_form
from training.runs.scoring import TRAINING_STREAM
from training.studies.groups import Run, distinguishing_settings, find_runs, grouped
from training.studies.results import Comparison, Difference, Group, group_name

Folder = str | os.PathLike[str]

_LEAST_VARIANCE = 1e-12  # of an exact metric, for its rounding


def compare(
    runs: Folder | Iterable[Folder],
    opponent: Any = None,
    games: int = 2000,
    seed: int = 0,
    *,
    metric: str | None = None,
    plot: Folder | None = None,
    workers: int | None = None,
    progress: bool = True,
    trust_code: bool = False,
    **rules: Any,
) -> Comparison:
    """Group runs that differ only in their seed, measure their final weights, and test whether the groups differ.

    Args:
        runs: A run's folder, or several. A folder that is no run stands for all the runs below it.
        opponent: An agent or its name. By default the evaluation opponent that all the runs share, or else `heuristic`.
        games: Games for each run, an even number.
        seed: Seeds the deals.
        metric: "score" or "nash_conv". By default the second, if all the runs share a start that can be solved.
        plot: A .png, .svg or .pdf file to draw the learning curves and the final results in.
        workers: Processes to use. By default all cores, once the work proves long. The results are the same.
        progress: Whether long work shows progress on stderr.
        trust_code: Whether a run may import the user code that it names.
    """
    one_of("'metric'", metric, (None, "score", "nash_conv"), "'score' or 'nash_conv'")
    groups = grouped(find_runs([runs] if isinstance(runs, str | os.PathLike) else runs))
    every = [run for group in groups for run in group]
    check_settings(seed, workers, games, len(every))
    if len({run.config.rules.tactics for run in every}) > 1:
        raise SchottenError("Some of these runs play the base game and some the tactic game. Compare each kind apart.")
    checkpoints = [run.folder / LATEST for run in every]
    chosen = rules_for(checkpoints if opponent is None else [*checkpoints, opponent], rules)
    if opponent is None:
        theirs = {run.config.evaluation.opponent for run in every}
        opponent = theirs.pop() if len(theirs) == 1 else "heuristic"
        require_trust(every[0].folder, Config(evaluation=EvaluationConfig(opponent=opponent)).users_code(), trust_code)
    arena = Arena(find_agents([opponent, *checkpoints], chosen, trust_code), chosen)
    # Each training seed has its own deals, so that the spread of a group's scores includes that of the deals.
    first_seeds = {
        (index, 0): first_deal_seed(seed, TRAINING_STREAM + 1 + run.config.seed) for index, run in enumerate(every, 1)
    }
    with plot_file(plot) as save:
        nash_convs = _nash_convs(every, chosen, metric, progress, trust_code)
        tallies = play_matches(arena, first_seeds, games, workers, progress)
        scores = {run.folder: tally.score for run, tally in zip(every, tallies, strict=True)}
        found = _comparison(groups, scores, nash_convs, arena, games)
        if save:
            from training.studies.plots import draw_comparison

            save(draw_comparison(found, groups))
    return found


def _nash_convs(
    runs: list[Run], rules: Rules, metric: str | None, progress: bool, trust_code: bool
) -> dict[Path, float]:
    """The NashConv of each run's probabilities, as the run logs it. Empty where the score is the metric."""
    if metric == "score" or (metric is None and any(run.config.start != rules.start for run in runs)):
        return {}
    try:
        game = sequence_form(rules, progress)
    except Unsolvable:
        if metric:
            raise
        return {}
    participants = {run.folder: find_agents([f"sample:{run.folder / LATEST}"], rules, trust_code)[0] for run in runs}
    return {folder: exploitability(each, game, progress=progress)["nash_conv"] for folder, each in participants.items()}


def _comparison(
    groups: list[list[Run]], scores: dict[Path, PairedScore], nash_convs: dict[Path, float], arena: Arena, games: int
) -> Comparison:
    means = [seed_mean([scores[run.folder] for run in group]) for group in groups]
    described = [
        Group(
            name=group_name(settings),
            settings=json.loads(json.dumps(settings)),
            runs=[str(run.folder) for run in group],
            seeds=[run.config.seed for run in group],
            steps=[run.steps for run in group],
            scores=[scores[run.folder].mean for run in group],
            score=mean.mean,
            ci95=mean.interval(),
        )
        for group, mean, settings in zip(groups, means, distinguishing_settings(groups), strict=True)
    ]
    if nash_convs:
        values = [[nash_convs[run.folder] for run in group] for group in groups]
        means = [SeedMean.of(own, _LEAST_VARIANCE, most=2.0) for own in values]
        for each, own, mean in zip(described, values, means, strict=True):
            each.update({"nash_convs": own, "nash_conv": mean.mean, "nash_conv_ci95": mean.interval()})
    return Comparison(
        metric="nash_conv" if nash_convs else "score",
        groups=described,
        differences=differences(means),
        opponent=arena.participants[0].name,
        games=games,
        rules=arena.rules.to_dict(),
    )


def seed_mean(scores: list[PairedScore]) -> SeedMean:
    widths = [high - low for low, high in (score.interval() for score in scores)]
    return SeedMean.of([score.mean for score in scores], statistics.fmean((width / 2 / Z95) ** 2 for width in widths))


def differences(means: list[SeedMean]) -> list[Difference]:
    pairs, found = list(itertools.combinations(range(len(means)), 2)), []
    for one, other in pairs:
        interval, verdict = difference(means[one], means[other], len(pairs))
        gap = means[one].mean - means[other].mean
        found.append(Difference(groups=[one, other], difference=gap, ci95=interval, verdict=verdict))
    return found

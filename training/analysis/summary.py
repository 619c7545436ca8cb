"""Reviewing many games, and summing up each player's."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from schotten_env.records import Record
from training.analysis.judge import Judge
from training.analysis.results import PHASES, PlacedDecision, PlayerSummary, Review, Summary, tally
from training.evaluation.parallel import play_pieces
from training.evaluation.seeds import t_quantile

WORST = 10  # decisions listed for each player


@dataclasses.dataclass(frozen=True)
class _Reviewing:
    """The job, of which each record is a piece."""

    judges: dict[bool, Judge]  # by `tactics`
    can_travel = True

    def warm_up(self) -> None:
        """Nothing is timed, so nothing needs loading early."""

    def games_in(self, record: Record) -> int:
        return 1

    def play(self, record: Record) -> Review:
        return self.judges[record.rules.tactics].review(record)


def summarise(records: Sequence[Record], judges: dict[bool, Judge], workers: int | None, progress: bool) -> Summary:
    """Players of the same name count as one."""
    by_name: dict[str, dict[int, list[PlacedDecision]]] = {}
    for game, (record, review) in enumerate(play_pieces(_Reviewing(judges), records, workers, progress), 1):
        for player, name in enumerate(record.players):
            own = by_name.setdefault(name, {}).setdefault(game, [])
            own += [PlacedDecision(game=game, **each) for each in review["decisions"] if each["player"] == player]
    return Summary(games=len(records), players=[_player(name, [*games.values()]) for name, games in by_name.items()])


def _player(name: str, games: list[list[PlacedDecision]]) -> PlayerSummary:
    decisions = [each for game in games for each in game]
    return PlayerSummary(
        name=name,
        games=len(games),
        **tally(decisions),
        ci95=_interval([game for game in games if game]),
        phases={phase: tally([each for each in decisions if each["phase"] == phase]) for phase in PHASES},
        worst=sorted((each for each in decisions if each["mark"]), key=lambda each: -each["loss"])[:WORST],
    )


def _interval(games: list[list[PlacedDecision]]) -> list[float] | None:
    """Of the mean loss. The decisions of a game are not independent, so the games are the sample."""
    if len(games) < 2:
        return None
    losses, counts = np.array([(sum(each["loss"] for each in game), len(game)) for game in games]).T
    mean = losses.sum() / counts.sum()
    reach = t_quantile(len(games) - 1, 0.05) * (losses - mean * counts).std(ddof=1) * len(games) ** 0.5 / counts.sum()
    return [round(max(float(mean - reach), 0.0), 5), round(min(float(mean + reach), 1.0), 5)]

"""Reviewing many games, and summing up each player's."""

import functools
from collections.abc import Iterator, Sequence

import numpy as np

from schotten_env.records import Record
from training.analysis.judge import Judge
from training.analysis.results import PHASES, PlacedDecision, Player, PlayerSummary, Review, Summary, costliest, tally
from training.evaluation.parallel import Job, play_chunks
from training.evaluation.seeds import t_quantile

WORST = 10  # decisions listed for each player


def summarise(records: Sequence[Record], judges: dict[bool, Judge], workers: int | None, progress: bool) -> Summary:
    """Review every record, and total each player's losses. Players of the same name count as one."""
    decisions: dict[str, list[PlacedDecision]] = {}
    seats: list[Player] = []
    job = Job(functools.partial(_review, judges))
    reviews: Iterator[tuple[Record, Review]] = play_chunks(job, records, [1] * len(records), workers, progress)
    for game, (record, review) in enumerate(reviews, 1):
        seats += review["players"]
        for player, name in enumerate(record.players):
            own = (PlacedDecision(game=game, **each) for each in review["decisions"] if each["player"] == player)
            decisions.setdefault(name, []).extend(own)
    players = [_player(name, own, seats, records) for name, own in decisions.items()]
    return Summary(games=len(records), players=players)


def _review(judges: dict[bool, Judge], record: Record) -> Review:
    return judges[record.rules.tactics].review(record)


def _player(
    name: str, decisions: list[PlacedDecision], seats: list[Player], records: Sequence[Record]
) -> PlayerSummary:
    losses_by_deal: dict[tuple[int, str], list[float]] = {}
    for each in decisions:
        record = records[each["game"] - 1]
        losses_by_deal.setdefault((record.seed, str(record.position)), []).append(each["loss"])
    return PlayerSummary(
        name=name,
        games=sum(name in record.players for record in records),
        forfeits=sum(seat["forfeits"] for seat in seats if seat["name"] == name),
        replaced=sum(seat["replaced"] for seat in seats if seat["name"] == name),
        **tally(decisions),
        ci95=_interval(list(losses_by_deal.values())),
        phases={phase: tally([each for each in decisions if each["phase"] == phase]) for phase in PHASES},
        worst=costliest([each for each in decisions if each["mark"]], WORST),
    )


def _interval(deals: list[list[float]]) -> list[float] | None:
    """The mean loss's 95% interval. The decisions within a deal are not independent, so deals are the sample."""
    if len(deals) < 2:
        return None
    losses, counts = np.array([(sum(deal), len(deal)) for deal in deals]).T
    mean = losses.sum() / counts.sum()
    reach = t_quantile(len(deals) - 1, 0.05) * (losses - mean * counts).std(ddof=1) * len(deals) ** 0.5 / counts.sum()
    return [round(max(float(mean - reach), 0.0), 5), round(min(float(mean + reach), 1.0), 5)]

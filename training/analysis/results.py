"""What an analysis gives, as plain JSON. docs/reference.md explains each key."""

from collections.abc import Sequence
from typing import TypedDict, TypeVar

# The least loss of winning chance for each mark, and how many standard errors a marked loss must be above zero.
MARKS = {"blunder": 0.16, "mistake": 0.08, "inaccuracy": 0.04}
CLEAR_OF_NOISE = 3.0
# The fewest cards in the clan deck, in each phase of a round.
PHASES = {"opening": 29, "middle": 15, "late": 1, "endgame": 0}


class MoveChance(TypedDict):
    move: str
    chance: float
    error: float


class StoneChance(TypedDict):
    stone: int
    mine: float
    theirs: float


class Advice(TypedDict):
    player: int
    chance: float
    exact: bool
    horizon: str
    moves: list[MoveChance]
    stones: list[StoneChance]


class Decision(TypedDict):
    number: int
    player: int
    move: str
    best: str
    chance: float
    loss: float
    error: float
    mark: str | None
    exact: bool
    horizon: str
    phase: str


class Tally(TypedDict):
    decisions: int
    mean_loss: float | None
    marks: dict[str, int]


class Player(Tally):
    name: str
    forfeits: int
    replaced: int  # moves that were drawn at random for them, and so are not judged


class Review(TypedDict):
    players: list[Player]
    winner: int | None
    finished: bool
    decisions: list[Decision]


class PlacedDecision(Decision):
    game: int


class PlayerSummary(Player):
    games: int
    ci95: list[float] | None
    phases: dict[str, Tally]
    worst: list[PlacedDecision]


class Summary(TypedDict):
    games: int
    players: list[PlayerSummary]


def mark_for(loss: float, error: float) -> str | None:
    marks = (mark for mark, least in MARKS.items() if loss >= least)
    return next(marks, None) if loss > CLEAR_OF_NOISE * error else None


def tally(decisions: Sequence[Decision]) -> Tally:
    mean_loss = round(sum(each["loss"] for each in decisions) / len(decisions), 5) if decisions else None
    marks = {mark: sum(each["mark"] == mark for each in decisions) for mark in reversed(MARKS)}
    return Tally(decisions=len(decisions), mean_loss=mean_loss, marks=marks)


_Decision = TypeVar("_Decision", bound=Decision)


def costliest(decisions: Sequence[_Decision], count: int) -> list[_Decision]:
    """The decisions with the largest losses, leaving out any that lost nothing."""
    return sorted((each for each in decisions if each["loss"] > 0), key=lambda each: -each["loss"])[:count]

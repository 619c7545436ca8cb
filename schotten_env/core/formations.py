"""The strength of a side, from the names of its cards."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator

from schotten_env.core.notation import card_name, parse_card
from schotten_env.engine.bits import set_of
from schotten_env.engine.calls import strength
from schotten_env.engine.cards import JOKER, SECOND_JOKER, SHIELD
from schotten_env.engine.formations import IMPOSSIBLE, KIND_STEP
from schotten_env.errors import SchottenError, shown

KIND_NAMES = ("sum", "run", "same_colour", "same_value", "colour_run")


@dataclasses.dataclass(frozen=True, order=True)
class Formation:
    """A kind of formation and its total, as `formation` returns. The stronger of two compares as the greater."""

    _strength: int

    @property
    def kind(self) -> str:
        """From strongest to weakest: `colour_run`, `same_value`, `same_colour`, `run` or `sum`."""
        return KIND_NAMES[self._strength // KIND_STEP]

    @property
    def total(self) -> int:
        """The sum of the values, with each troop at the value that it takes."""
        return self._strength % KIND_STEP

    def __repr__(self) -> str:
        return f"Formation(kind={self.kind!r}, total={self.total})"


def formation(cards: Iterable[str], blind: bool = False) -> Formation:
    """The best formation that some cards make.

    Args:
        cards: Three names such as `["R7", "R8", "JOKER"]`, or four under Mud Fight.
        blind: Whether only the total counts, as under Blind-Man's Bluff.
    """
    if not isinstance(cards, Iterable):
        raise SchottenError(f"A formation is a list of cards such as ['R7', 'R8', 'R9'], not {shown(cards)}.")
    side = _side(cards)
    if len(side) not in (3, 4):
        raise SchottenError(f"A formation has three cards, or four under Mud Fight, not {len(side)}.")
    return Formation(strength(set_of(side), len(side), bool(blind), 0))


def best_completion(cards: Iterable[str], size: int, blind: bool, supply: Iterable[str]) -> Formation | None:
    """The best that a side can become with clan cards from `supply`, or None if there are too few to fill it."""
    best = strength(set_of(_side(cards)), size, blind, set_of(map(parse_card, supply)))
    return None if best == IMPOSSIBLE else Formation(best)


def completions(
    cards: Iterable[str], size: int, blind: bool, supply: Iterable[str]
) -> Iterator[tuple[tuple[str, ...], Formation]]:
    """Each way to fill a side with clan cards from `supply`, and what it makes."""
    side, bits = _side(cards), {name: 1 << parse_card(name) for name in supply}
    laid = set_of(side)
    for added in itertools.combinations(bits, size - len(side)):
        yield added, Formation(strength(laid | sum(map(bits.__getitem__, added)), size, blind, 0))


def _side(cards: Iterable[str]) -> list[int]:
    side: list[int] = []
    for name in cards.split() if isinstance(cards, str) else cards:
        card = parse_card(name)
        if card > SHIELD:
            raise SchottenError(f"{card_name(card)} cannot be in a formation. Use clan cards, JOKER, SPY or SHIELD.")
        if card == JOKER and JOKER in side:
            card = SECOND_JOKER
        if card in side:
            raise SchottenError(f"{card_name(card)} is in the formation more often than it is in the game.")
        side.append(card)
    return side

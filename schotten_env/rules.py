"""The rule options, and their defaults."""

import copy
import dataclasses
from collections.abc import Mapping
from typing import Any, Literal

from schotten_env.errors import SchottenError, did_you_mean, one_of, shown
from schotten_env.files import without_point
from schotten_env.starts import find_start

MAX_ROUNDS = 25


class _Copied:
    """A field that is read as a copy, since deals and solutions are cached under the rules."""

    def __get__(self, rules: "Rules | None", owner: type | None = None) -> Any:
        return None if rules is None else copy.deepcopy(vars(rules).get("start"))

    def __set__(self, rules: "Rules", start: Any) -> None:
        vars(rules)["start"] = start


@dataclasses.dataclass(frozen=True, eq=False)
class Rules:
    """The rule options: what `**rules` stands for elsewhere. docs/rules.md explains each.

    Args:
        tactics: Whether to play with the ten tactic cards.
        expert: Whether claims come at the start of a turn, before the play.
        rounds: The number of rounds, from 1 to 25. With more than one, the most points win.
        scoring: `"stones"` gives a point for each stone held. With `"publisher"`, a round's winner gets 5 instead.
        first_player: Who opens the first round: 0, 1, or `"random"` to follow the seed.
        start: A position to begin every game from: a shipped start's name, a path, a dict or a `Game`. Reading it
            gives the versioned name, or else a copy of the position.
    """

    tactics: bool = False
    expert: bool = False
    rounds: int = 1
    scoring: Literal["stones", "publisher"] = "stones"
    first_player: Literal[0, 1, "random"] = 0
    start: Any = _Copied()

    def __post_init__(self) -> None:
        self._choose("tactics", (False, True), "true or false")
        self._choose("expert", (False, True), "true or false")
        self._choose("rounds", tuple(range(1, MAX_ROUNDS + 1)), f"a whole number from 1 to {MAX_ROUNDS}")
        self._choose("scoring", ("stones", "publisher"), "'stones' or 'publisher'")
        self._choose("first_player", (0, 1, "random"), "0, 1 or 'random'")
        if self.start is not None:
            start, own = find_start(self.start)
            object.__setattr__(self, "start", start)
            for option, value in _tidied(own).items():
                if option != "first_player" and value != (ours := getattr(self, option)):
                    raise SchottenError(f"The start has {option}={value!r}, so it cannot be played with {ours!r}.")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rules) and {"start": None} | vars(self) == {"start": None} | vars(other)

    def __hash__(self) -> int:
        return hash((self.tactics, self.expert, self.rounds, self.scoring, self.first_player))

    def _choose(self, option: str, choices: tuple[object, ...], wanted: str) -> None:
        object.__setattr__(self, option, one_of(f"Rule option '{option}'", getattr(self, option), choices, wanted))

    @classmethod
    def of(cls, options: dict[str, Any]) -> "Rules":
        """The rules from a dict of `options`. A start supplies those left out, and an unknown option is an error."""
        _refuse_unknown(options, OPTIONS)
        return cls(**with_rules_of_start(options))

    @classmethod
    def written(cls, options: Any) -> "Rules":
        """Internal: the rules in a position, a record or a request. Those have no start, which could name a file."""
        return cls(**_tidied(options))

    def without_start(self) -> "Rules":
        """Internal: the same rules, for games from the deal."""
        return self if self.start is None else dataclasses.replace(self, start=None)

    def to_dict(self) -> dict[str, Any]:
        """Every option by name, as JSON or as keyword arguments. `start` is there only if there is one."""
        return {option: copy.deepcopy(value) for option, value in vars(self).items() if value is not None}


OPTIONS = [field.name for field in dataclasses.fields(Rules)]


def with_rules_of_start(options: dict[str, Any]) -> dict[str, Any]:
    """The options, with those that are missing taken from the start's position."""
    return options if options.get("start") is None else _tidied(find_start(options["start"])[1]) | options


def _tidied(options: Any) -> dict[str, Any]:
    if not isinstance(options, Mapping):
        raise SchottenError(f"rules must be an object of rule options, not {shown(options)}.")
    _refuse_unknown(options, [option for option in OPTIONS if option != "start"])
    return {
        key: each.strip().lower() if isinstance(each, str) else without_point(each) for key, each in options.items()
    }


def _refuse_unknown(options: Mapping[str, Any], known: list[str]) -> None:
    for option in options:
        if option not in known:
            advice = did_you_mean(option, known, f"The options are {', '.join(known)}.")
            raise SchottenError(f"Unknown rule option {shown(option)}. {advice}")

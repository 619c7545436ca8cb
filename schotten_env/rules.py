"""The rule options, and their defaults."""

import dataclasses
from typing import Any, Literal

from schotten_env.errors import SchottenError, did_you_mean, one_of, shown

MAX_ROUNDS = 25


@dataclasses.dataclass(frozen=True)
class Rules:
    """Which game is played. docs/rules.md explains each option."""

    tactics: bool = False
    expert: bool = False
    rounds: int = 1
    scoring: Literal["stones", "publisher"] = "stones"
    first_player: Literal[0, 1, "random"] = 0

    def __post_init__(self) -> None:
        self._choose("tactics", (False, True), "true or false")
        self._choose("expert", (False, True), "true or false")
        self._choose("rounds", tuple(range(1, MAX_ROUNDS + 1)), f"a whole number from 1 to {MAX_ROUNDS}")
        self._choose("scoring", ("stones", "publisher"), "'stones' or 'publisher'")
        self._choose("first_player", (0, 1, "random"), "0, 1 or 'random'")

    def _choose(self, option: str, choices: tuple[object, ...], wanted: str) -> None:
        object.__setattr__(self, option, one_of(f"Rule option '{option}'", getattr(self, option), choices, wanted))

    @classmethod
    def of(cls, options: dict[str, Any]) -> "Rules":
        """The rules that keyword options name. An unknown option is an error that suggests the nearest."""
        known = [field.name for field in dataclasses.fields(cls)]
        for option in options:
            if option not in known:
                advice = did_you_mean(option, known, f"The options are {', '.join(known)}.")
                raise SchottenError(f"Unknown rule option {shown(option)}. {advice}")
        return cls(**options)

    def to_dict(self) -> dict[str, Any]:
        """Every option by name, as JSON or as keyword arguments."""
        return dict(vars(self))

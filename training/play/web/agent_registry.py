"""The agents on offer. A request names one by its key here, and never by a text that could be a path or code."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from schotten_env.bots.specs import AgentSource, find_agent, parse_agent
from schotten_env.errors import SchottenError, clipped, printable, shown
from schotten_env.rendering.scene import Spelling
from schotten_env.rules import Rules
from training.agents.loading import rules_for
from training.agents.networks import is_checkpoint, is_run_folder
from training.checkpoint import run_checkpoints
from training.play.session.seats import is_built_in
from training.play.web.names import checkpoint_title, spelt, told_apart
from training.play.web.refusals import NotOffered
from training.public_names import public_name

# By key: the title, the agent and what to expect of it.
LEVELS = {
    "easy": ("Shepherd", "noisy:0.3:heuristic", "Easy. Knows the game, but is often careless."),
    "medium": ("Warrior", "heuristic", "Medium. Plays soundly, but can be outwitted."),
    "hard": ("Champion", "champion", "Hard. A network that learnt by playing itself."),
    "hardest": ("Seer", "search:champion", "Hardest. The champion, looking ahead."),
}
# `heuristic` seldom plays a tactic card, which would hold the person to one. This is about as strong.
_IN_THE_TACTIC_GAME = {"heuristic": "noisy:0.2:champion"}


class Entry(NamedTuple):
    title: str
    text: str
    about: str
    names: dict[bool, str]  # its pinned name, by `tactics`, for the games that it plays
    is_level: bool = False
    rules: Rules | None = None  # that it was trained for, if it is a user's checkpoint

    @property
    def can_judge(self) -> bool:
        """A network, as it is. Search or sampling around it would change nothing."""
        return is_checkpoint(self.text)


class AgentRegistry:
    """The levels, and the agents named on the command line, which are checked at once."""

    def __init__(self, agents: Sequence[str], trust_code: bool = False) -> None:
        self._trust_code = trust_code
        self._levels = {key: self._level(*level) for key, level in LEVELS.items()}
        self._named = [self._entry(text, text, "") for text in agents]
        self._titles = {name: level.title for level in self._levels.values() for name in level.names.values()}

    def entries(self) -> dict[str, Entry]:
        """By key. A run that is still training gains checkpoints."""
        named = (each for number, entry in enumerate(self._named, 1) for each in _with_checkpoints(number, entry))
        return self._levels | dict(named)

    def source(self, key: str, rules: Rules) -> AgentSource:
        if (entry := self.entries().get(key)) is None:
            raise NotOffered(f"No agent {shown(key)} is on offer. Choose one from the list.")
        if rules.tactics not in entry.names:
            game = "base" if rules.tactics else "tactic"
            raise SchottenError(f"{entry.title} plays only the {game} game. Change the rules, or choose another.")
        return find_agent(entry.names[rules.tactics], rules, self._trust_code)

    def source_named(self, name: str, rules: Rules) -> AgentSource:
        """For a player of a saved game."""
        for key, entry in self.entries().items():
            if rules.tactics in entry.names and public_name(entry.names[rules.tactics]) == public_name(name):
                return self.source(key, rules)
        if not is_built_in(name):
            raise NotOffered(
                f"{shown(name)} is not on offer. Name it after `schotten serve`, or review the game and play on from "
                "there against another."
            )
        return find_agent(name, rules)

    def spell(self, name: str) -> str:
        """A player's name in full."""
        return self._titles.get(name) or spelt(name)

    def spelling(self, players: Sequence[str]) -> Spelling:
        """For the names in one game."""
        names = [*map(self.spell, players)]
        if names[0] == names[1] and public_name(players[0]) != public_name(players[1]):
            names = [printable(clipped(public_name(name), 80)) for name in players]  # with the digits of their paths
        short = dict(zip(players, told_apart(names), strict=True))
        twins = {f"{name} #{player}": f"{name} {'AB'[player]}" for name in short.values() for player in range(2)}
        spellings = twins | short
        return lambda name: spellings.get(name, name)

    def _level(self, title: str, text: str, about: str) -> Entry:
        entry = self._entry(title, text, about)._replace(is_level=True)
        if text in _IN_THE_TACTIC_GAME:
            entry.names[True] = find_agent(_IN_THE_TACTIC_GAME[text], Rules(tactics=True)).name
        return entry

    def _entry(self, title: str, text: str, about: str) -> Entry:
        def find(rules: Rules) -> AgentSource:
            return find_agent(parse_agent(text).pinned(rules), rules, self._trust_code)

        own = find(rules_for([text], {"start": None}))
        names, other = {own.rules.tactics: own.name}, not own.rules.tactics
        with contextlib.suppress(SchottenError):  # a checkpoint plays only one of the games
            names[other] = find(Rules(tactics=other)).name
        return Entry(printable(title), text, about, names, rules=own.rules if own.brings_rules else None)


def _with_checkpoints(number: int, entry: Entry) -> Iterator[tuple[str, Entry]]:
    yield f"agent-{number}", entry
    for path in reversed(run_checkpoints(entry.text)) if is_run_folder(entry.text) else ():
        title = f"{checkpoint_title(path.stem)} of {printable(path.absolute().parent.name)}"
        yield (
            f"agent-{number}-{path.stem}",
            Entry(title, str(path), "", dict.fromkeys(entry.names, os.path.abspath(path)), rules=entry.rules),
        )

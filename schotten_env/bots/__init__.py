"""The built-in bots, by name. None of them needs torch, and each is imported when it is first asked for."""

from typing import Any

from schotten_env.bots.base import CheckedAgent
from schotten_env.bots.noisy import NoisyAgent, split_noisy
from schotten_env.errors import SchottenError, did_you_mean, shown
from schotten_env.rules import Rules

BOT_NAMES = ("random", "heuristic", "heuristic-v1", "ismcts")
_NEWEST = {"heuristic": "heuristic-v1"}
_COUNTED_ISMCTS = "ismcts:"


def is_bot_name(text: str) -> bool:
    """Whether the text asks for a built-in bot. `make_bot` judges the count in `ismcts:5000`."""
    return isinstance(text, str) and (text in BOT_NAMES or text.startswith(_COUNTED_ISMCTS))


def resolve_bot_name(text: str) -> str:
    """The name to cite: a bare name that means "the newest" becomes that version's."""
    if not is_bot_name(text):
        advice = did_you_mean(text, BOT_NAMES, f"The bots are {', '.join(BOT_NAMES)} and ismcts:ITERATIONS.")
        raise SchottenError(f"Unknown bot {shown(text)}. {advice}")
    return _NEWEST.get(text, text)


def make_bot(name: str, seed: int = 0, **rules: Any) -> CheckedAgent:
    """The bot `random`, `heuristic`, `heuristic-v1`, `ismcts` or `ismcts:ITERATIONS`, or `noisy:P:` and one of them.

    Every bot plays under all rules, which it reads from the observation; the options given here are only checked.
    """
    Rules.of(rules)
    share, name = split_noisy(name) if isinstance(name, str) else (None, name)
    if share is not None:
        return NoisyAgent(make_bot(name, seed), share, seed)
    name = resolve_bot_name(name)
    if name == "random":
        from schotten_env.bots.random_bot import RandomBot

        return RandomBot(seed)
    if name == "heuristic-v1":
        from schotten_env.bots.heuristic import HeuristicBot

        return HeuristicBot(seed)
    from schotten_env.bots.ismcts import IsmctsBot, parse_iterations

    if name == "ismcts":
        return IsmctsBot(seed)
    return IsmctsBot(seed, parse_iterations(name.removeprefix(_COUNTED_ISMCTS)))

"""The attackers that `exploit` tries, and the choice among them."""

import functools
from pathlib import Path
from typing import NamedTuple

from schotten_env.bots.base import is_remote, is_stateful
from schotten_env.bots.specs import THINKING_DEALS, AgentSource, find_agent, parse_agent
from schotten_env.rules import Rules
from training.evaluation.arena import Arena, first_deal_seed
from training.evaluation.matches import Result, play_matches
from training.exploiter.agent import Attacker

SEARCH = "search"
_CHOOSING_STREAM = 2**31 + 1  # neither the deals of `schotten eval` nor those of a run's evaluations
_SLOW_SHARE = 8  # a slow attacker is tried on one game for every so many of the final match


class Candidate(NamedTuple):
    source: AgentSource
    trial: Result
    parts: dict[str, str]  # the names of what it is made of


def try_attackers(
    victim: AgentSource, trained: Path, worlds: int, games: int, seed: int, trust_code: bool, progress: bool
) -> dict[str, Candidate]:
    """Each method's attacker, with a trial on deals kept for choosing. Search rolls out with the better network."""
    rules = victim.rules

    def tried(source: AgentSource, **parts: str) -> Candidate:
        is_slow = min(source.deals_at_once, victim.deals_at_once) <= THINKING_DEALS
        deals = max(1, games // (2 * _SLOW_SHARE)) if is_slow else 2 * games
        return Candidate(
            source, play(source, victim, 2 * deals, first_deal_seed(seed, _CHOOSING_STREAM), progress), parts
        )

    networks = {"champion": find_agent("champion", rules), "trained": find_agent(trained, rules, trust_code)}
    found = {"itself": tried(victim)}
    found |= {method: found["itself"] if each.name == victim.name else tried(each) for method, each in networks.items()}
    if worlds:
        champion, trained_one = (found[method] for method in networks)
        # The search relies on the network's value, and the champion's is sounder unless training clearly gained.
        rollout = (trained_one if trained_one.trial["ci95"][0] > champion.trial["ci95"][1] else champion).source
        model = _model_of(victim, rules, trust_code)
        searcher = AgentSource(SEARCH, rules, functools.partial(Attacker, model, rollout, worlds), THINKING_DEALS)
        found[SEARCH] = tried(searcher, model=model.name, guide=rollout.name)
    return found


def best_method(found: dict[str, Candidate]) -> str:
    """The one whose interval reaches highest. That favours search, which improves on its network but plays least."""
    return max(found, key=lambda method: found[method].trial["ci95"][1])


def play(attacker: AgentSource, victim: AgentSource, games: int, first_seed: int, progress: bool) -> Result:
    [tally] = play_matches(Arena([attacker, victim], victim.rules), {(0, 1): first_seed}, games, None, progress)
    return tally.result()


def _model_of(victim: AgentSource, rules: Rules, trust_code: bool) -> AgentSource:
    """The victim itself, unless it takes too long to be asked in every world, or needs a game's history."""
    if victim.deals_at_once > THINKING_DEALS and not (is_stateful(agent := victim.make(0)) or is_remote(agent)):
        return victim
    spec = parse_agent(victim.name)
    return find_agent(f"{spec.prefix}sample:{spec.inner.checkpoint or 'champion'}", rules, trust_code)

"""Taking actions and showing observations in either view, with either reward. All the environments go through it.

`lifted` is None in the card view. In the feature view it is changed in place.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np

from schotten_env.core.observations import Observation
from schotten_env.core.refusals import refusal
from schotten_env.core.states import put_states, take_states
from schotten_env.engine.actions import NO_ACTION, TACTIC_ACTIONS
from schotten_env.engine.calls import ALL_LEGAL, count_claims, step_games
from schotten_env.engine.state import OVER, States
from schotten_env.envs.settings import Settings
from schotten_env.errors import IllegalMove, SchottenError, shown, warn
from schotten_env.features.numbering import NONE, actions_in_games
from schotten_env.features.view import feature_view
from schotten_env.threads import Method
from schotten_env.type_aliases import Floats, Integers

STONE_REWARD = 0.25  # for a claim under `reward="stones"`; the opponent loses as much
FORFEITS_TO_WARN = 16  # steps with one: more than the libraries' checkers cause, which act without the mask


class Stepped(NamedTuple):
    actions: Integers  # in the card view; `NO_ACTION` where a card was only lifted
    bonus: Floats | None  # [games, player], under `reward="stones"`


class CountsForfeits:
    """Warns once of a learner that seems to have forgotten the mask."""

    _forfeits = 0

    def _count_forfeit(self) -> None:
        self._forfeits += 1
        if self._forfeits == FORFEITS_TO_WARN:
            warn(
                "The learner keeps forfeiting games by illegal actions. It must choose where obs['action_mask'] is 1. "
                "illegal_action='raise' shows each one."
            )


def whole_or_abandoned(step: Method) -> Method:
    """Ctrl-C can leave some games a move ahead. The environment's `_abandon` then makes it ask for a reset."""

    @functools.wraps(step)
    def run(self: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return step(self, *args, **kwargs)
        except SchottenError:  # a refusal, which changes nothing
            raise
        except BaseException:
            self._abandon()
            raise

    return cast(Method, run)


def in_view(obs: Observation, lifted: Integers | None) -> Observation:
    """Stacked card observations, as the learner gets them."""
    return obs if lifted is None else feature_view(obs["observation"], obs["action_mask"], lifted)


def one_in_view(obs: Observation, lifted: Integers | None) -> Observation:
    if lifted is None:
        return obs
    stacked = feature_view(obs["observation"][None], obs["action_mask"][None], lifted)
    return {key: rows[0] for key, rows in stacked.items()}


def take_actions(
    settings: Settings, states: States, actions: Integers, lifted: Integers | None, where: Callable[[int], str]
) -> Stepped:
    """Take an action in each game that is not over. Unless illegal ones forfeit, one raises and changes no game."""
    if lifted is None:
        return Stepped(actions, take_card_actions(settings, states, actions, settings.forfeits, where))
    made, now_lifted = actions_in_games(states, lifted, actions)
    if made.min() != NONE:  # as nearly always
        lifted[:] = NONE
        return Stepped(made, take_card_actions(settings, states, made, False, where))
    illegal = (made == NONE) & (now_lifted == NONE) & (states["phase"] != OVER)
    for game in () if settings.forfeits else np.flatnonzero(illegal).tolist():
        raise illegal_number(int(actions[game]), where(game))
    moving = np.flatnonzero(now_lifted == NONE)
    moved = take_states(states, moving)
    gained = take_card_actions(settings, moved, made[moving], True, where)
    put_states(states, moving, moved)
    lifted[:] = now_lifted
    if gained is None:
        return Stepped(made, None)
    bonus = np.zeros((len(states), 2), np.float32)
    bonus[moving] = gained
    return Stepped(made, bonus)


def take_card_actions(
    settings: Settings, states: States, actions: Integers, forfeits: bool, where: Callable[[int], str]
) -> Floats | None:
    """The same in the card view. Returns the bonus."""
    bonus = None
    if settings.reward == "stones":
        claims = np.empty((len(states), 2), np.int64)
        count_claims(states, actions, claims)
        bonus = (STONE_REWARD * (claims - claims[:, ::-1])).astype(np.float32)
    if (refused := step_games(states, actions, forfeits)) != ALL_LEGAL:
        raise refusal(states[refused:], int(actions[refused]), where(refused))
    return bonus


def illegal_number(number: int, where: str = "") -> IllegalMove:
    return IllegalMove(
        f"Illegal action {shown(number)}{where}: in the feature view, choose where obs['action_mask'] is 1."
    )


def one_action(settings: Settings, states: States, number: int) -> Integers:
    """A single game's action as an array, however large a number it is."""
    if 0 <= number < TACTIC_ACTIONS:
        return np.array([number])
    if settings.forfeits:
        return np.array([NO_ACTION])
    raise refusal(states, number) if settings.view == "cards" else illegal_number(number)

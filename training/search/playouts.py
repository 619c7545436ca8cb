"""Valuing states by playing on in them."""

import numpy as np

from schotten_env.bots.endgame import UNKNOWN, solve_endgames
from schotten_env.core.observations import observe_movers
from schotten_env.core.states import results_of
from schotten_env.engine.calls import step_games
from schotten_env.engine.determinize import ME
from schotten_env.engine.state import OVER, States
from schotten_env.type_aliases import Flags, Floats, Integers
from training.networks.agent import decide
from training.networks.policy import Policy

_AVERAGED = 4  # the value's errors in successive positions partly cancel
QUICK_ENDGAME_NODES = 2000  # enough for nearly all, at about the cost of asking the network once


def play_on(policy: Policy, states: States, decisions: int) -> Floats:
    """Each state's worth to `ME`: the mean of the last few values, as both sides make `decisions` best moves in all.

    A game that ends on the way, or can be solved in its last round, is worth its result.
    """
    values, playing = np.zeros((decisions + 1, len(states)), np.float32), np.arange(len(states))
    for depth in range(decisions + 1):
        results = _exact_results(states, policy.tactics)
        known = results != UNKNOWN
        values[:, playing[known]] = results[known]
        states, playing = states[~known], playing[~known]
        if not len(states):
            break
        answer = decide(policy, *observe_movers(states, policy.tactics).values())
        values[depth, playing] = _signs(states) * answer.values.clip(-1, 1)
        step_games(states, answer.actions[answer.best()], False)
    return values[-_AVERAGED:].mean(0)


def play_to_the_end(policy: Policy, states: States, endgame_nodes: int) -> None:
    """Finish the games with the policy's best moves, or the solver's where it can hold a draw or better."""
    while len(playing := np.flatnonzero(states["phase"] != OVER)):
        observations, masks = observe_movers(states[playing], policy.tactics).values()
        solved, outcomes = solve_endgames(observations, endgame_nodes)
        answer, actions = decide(policy, observations, masks), np.zeros(len(states), np.int64)
        actions[playing] = np.where(outcomes >= 0, solved, answer.actions[answer.best()])
        step_games(states, actions, False)


def is_open(states: States) -> Flags:
    """Whether nothing is hidden any more: the decks of the last round are empty."""
    return ~states["deck_sizes"].any(1) & (states["rounds_played"] + 1 == states["rounds"])


def _exact_results(states: States, tactics: bool) -> Floats:
    over = states["phase"] == OVER
    results = np.where(over, results_of(states).rewards[:, ME], np.float32(UNKNOWN))
    in_the_open = ~over & is_open(states)
    if in_the_open.any():
        _, outcomes = solve_endgames(observe_movers(states[in_the_open], tactics)["observation"], QUICK_ENDGAME_NODES)
        results[in_the_open] = np.where(outcomes == UNKNOWN, UNKNOWN, _signs(states[in_the_open]) * outcomes)
    return results


def _signs(states: States) -> Integers:
    """From the mover's side to that of `ME`."""
    return np.where(states["to_move"] == ME, 1, -1)

"""Valuing states by playing on in them."""

import numpy as np

from schotten_env.bots.endgame import UNKNOWN, solve_endgames
from schotten_env.engine.determinize import ME
from schotten_env.games import Games
from schotten_env.type_aliases import Flags, Floats, Integers
from training.networks.agent import decide
from training.networks.policy import Policy

_AVERAGED = 4  # the value's errors in successive positions partly cancel
QUICK_ENDGAME_NODES = 2000  # enough for nearly all, at about the cost of asking the network once


def play_on(policy: Policy, games: Games, decisions: int) -> Floats:
    """Each game's value to `ME`: the mean of the last few, as both sides make `decisions` best moves in all.

    A game that ends on the way, or can be solved in its last round, has its result as its value.
    """
    values, playing = np.zeros((decisions + 1, len(games)), np.float32), np.arange(len(games))
    for depth in range(decisions + 1):
        results = _exact_results(games)
        known = results != UNKNOWN
        values[:, playing[known]] = results[known]
        games, playing = games[~known], playing[~known]
        if not len(games):
            break
        answer = decide(policy, *games.observe().values())
        values[depth, playing] = signs(games) * answer.values.clip(-1, 1)
        games.step(answer.actions[answer.best()])
    return values[-_AVERAGED:].mean(0)


def play_to_the_end(policy: Policy, games: Games, endgame_nodes: int) -> None:
    """Finish the games with the policy's best moves, or the solver's where it can hold a draw or better."""
    while len(playing := np.flatnonzero(~games.is_over)):
        observations, masks = games[playing].observe().values()
        solved, outcomes = solve_endgames(observations, endgame_nodes)
        answer, actions = decide(policy, observations, masks), np.zeros(len(games), np.int64)
        actions[playing] = np.where(outcomes >= 0, solved, answer.actions[answer.best()])
        games.step(actions)


def is_open(games: Games) -> Flags:
    """Whether nothing is hidden any more: the decks of the last round are empty."""
    return ~games.states["deck_sizes"].any(1) & (games.states["rounds_played"] + 1 == games.states["rounds"])


def signs(games: Games) -> Integers:
    """From the mover's side to that of `ME`."""
    return np.where(games.to_move == ME, 1, -1)


def _exact_results(games: Games) -> Floats:
    results = np.where(games.is_over, games.rewards[:, ME], np.float32(UNKNOWN))
    if (in_the_open := ~games.is_over & is_open(games)).any():
        _, outcomes = solve_endgames(games[in_the_open].observe()["observation"], QUICK_ENDGAME_NODES)
        results[in_the_open] = np.where(outcomes == UNKNOWN, UNKNOWN, signs(games)[in_the_open] * outcomes)
    return results

"""Valuing games for player `ME` by playing on in them."""

import numpy as np

from schotten_env.bots.endgame import UNKNOWN, WIN, solve_endgames
from schotten_env.core.observations import list_masked
from schotten_env.engine.determinize import ME
from schotten_env.games import Games
from schotten_env.type_aliases import Floats, Integers
from training.search.players import Players, distinct

_DECISIONS = 5  # after the candidate: fewer leave more of the value's error, and more add noise
_AVERAGED = 4  # the value's errors in successive positions partly cancel
QUICK_ENDGAME_NODES = 2000  # enough for nearly all, at about the cost of asking the network once


def play_on(players: Players, games: Games, room: int = 0) -> Floats:
    """The mean of the last few values, as both sides make a few moves.

    A game that ends on the way, or whose last round has nothing hidden any more, goes to `play_open` with `room`.
    """
    values, ends, playing = np.zeros((_DECISIONS + 1, len(games)), np.float32), games.copy(), np.arange(len(games))
    for depth in range(_DECISIONS + 1):
        is_last = games.states["rounds_played"] + 1 == games.states["rounds"]
        if (stops := games.is_over | (is_last & ~games.states["deck_sizes"].any(1))).any():
            ends[playing[stops]], values[:, playing[stops]] = games[stops], np.nan
            games, playing = games[~stops], playing[~stops]
        if not len(games):
            break
        actions, own_values = players.moves_and_values(games)
        values[depth, playing] = _signs(games) * own_values
        if depth == _DECISIONS:
            break
        if not players.alike and (theirs := games.to_move != ME).any():
            actions[theirs] = players.opponents_moves(games[theirs])
        games.step(actions)
    means = values[-_AVERAGED:].mean(0)
    means[np.isnan(means)] = play_open(players, ends[np.isnan(means)], room)
    return means


def play_open(players: Players, games: Games, room: int) -> Floats:
    """With nothing hidden: a win if the solver has one, or else the best of all lines against the opponent's replies.

    Lines are followed while there are at most `room` moves to try in all. Then the solver's outcome stands.
    """
    values = games.rewards[:, ME].copy()
    if not len(playing := np.flatnonzero(~games.is_over)):
        return values
    obs, rows = distinct(games := games[playing])
    outcomes = solve_endgames(obs["observation"], QUICK_ENDGAME_NODES)[1][rows]
    values[playing] = _signs(games) * outcomes
    if len(unsolved := games[outcomes == UNKNOWN]):  # a move later they are easier
        unsolved.step(players.moves_and_values(unsolved)[0])
        values[playing[outcomes == UNKNOWN]] = play_open(players, unsolved, 0)
    if not room or not len(hopeful := np.flatnonzero(values[playing] < WIN)):
        return values
    keys = np.column_stack([rows.astype(np.uint64), games.states["seed"] * players.opponent_draws])
    _, firsts, copies = np.unique(keys[hopeful], axis=0, return_index=True, return_inverse=True)
    games, masks = games[hopeful[firsts]], obs["action_mask"][rows[hopeful[firsts]]]
    theirs = games.to_move != ME
    if np.count_nonzero(masks[~theirs]) + np.count_nonzero(theirs) > room:
        return values
    if theirs.any():
        masks[theirs] = players.opponents_moves(games[theirs])[:, None] == np.arange(masks.shape[1])
    counts, parents, actions = list_masked(masks)
    (children := games[parents]).step(actions)
    best = np.maximum.reduceat(play_open(players, children, room), counts.cumsum() - counts)
    values[playing[hopeful]] = best[copies.ravel()]
    return values


def _signs(games: Games) -> Integers:
    """From the mover's side to that of `ME`."""
    return np.where(games.to_move == ME, 1, -1)

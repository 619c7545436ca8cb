"""Valuing states by playing on in them."""

import numpy as np

from schotten_env.engine.actions import action_count
from schotten_env.engine.calls import MOVER, observe_games, reveal_games, step_games
from schotten_env.engine.imagining import ME
from schotten_env.engine.layout import HIDDEN_SIZE, observation_parts, size_of
from schotten_env.engine.state import NOBODY, OVER, Bytes, States
from training.networks.agent import decide
from training.networks.features import Floats
from training.networks.policy import Policy


def play_on(policy: Policy, states: States, decisions: int, informed: bool = False) -> Floats:
    """The value of each state for `ME`, after both players have made the policy's best move `decisions` times in all."""
    values, playing = np.zeros(len(states), np.float32), np.arange(len(states))
    for left in range(decisions, -1, -1):
        over = states["phase"] == OVER
        values[playing[over]] = np.where(states["winner"] == ME, 1, -1)[over] * (states["winner"][over] != NOBODY)
        states, playing = states[~over], playing[~over]
        if not len(states):
            break
        observations, masks = _views(states, policy.tactics)
        hidden = None
        if informed and not left:
            hidden = np.zeros((len(states), HIDDEN_SIZE), np.int8)
            reveal_games(states, hidden)
        answer = decide(policy, observations, masks, hidden)
        if left:
            step_games(states, answer.actions[answer.best()], False)
        else:
            values[playing] = np.where(states["to_move"] == ME, 1, -1) * answer.values.clip(-1, 1)
    return values


def _views(states: States, tactics: bool) -> tuple[Bytes, Bytes]:
    observations = np.zeros((len(states), size_of(observation_parts(tactics))), np.int8)
    masks = np.zeros((len(states), action_count(tactics)), np.int8)
    observe_games(states, MOVER, observations, masks)
    return observations, masks

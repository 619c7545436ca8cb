"""Our agents as OpenSpiel's bots and policies."""

import os
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.policy import Policy

from schotten_env.bots.base import action_array, is_agent, is_stateful
from schotten_env.bots.probabilities import probabilities_after, refuse_varying
from schotten_env.bots.specs import find_agent
from schotten_env.core.observations import Observation, observe_first, observe_states
from schotten_env.errors import SchottenError, shown
from schotten_env.openspiel.game import NAME, SchottenGame, SchottenState
from schotten_env.openspiel.history import History, line

_KEPT_ANSWERS = 1 << 18
_CHECKED_ANSWERS = 64  # that are asked for twice, to catch an agent that draws its moves without saying how


def as_bot(agent: Any, game: SchottenGame, seed: int = 0, trust_code: bool = False) -> pyspiel.Bot:
    """An agent as an OpenSpiel bot for either seat. A stateful agent (one with `reset()`) needs a bot for each seat.

    Args:
        agent: An `Agent`, or a name or path as for `load_agent`.
        game: A game from `load_game`.
        seed: Seeds an agent that is given by name.
        trust_code: Whether to load a checkpoint that names a user's own code.
    """
    return _Bot(game, _found(agent, game, seed, trust_code))


def as_policy(agent: Any, game: SchottenGame, seed: int = 0, trust_code: bool = False) -> Policy:
    """An agent as an OpenSpiel policy for both seats: its `probabilities(obs)`, or else its move.

    Answers are cached, since OpenSpiel asks at every history. After the agent has learnt more, make a new policy.

    Args:
        agent: An `Agent`, or a name or path as for `load_agent`.
        game: A game from `load_game`.
        seed: Seeds an agent that is given by name.
        trust_code: Whether to load a checkpoint that names a user's own code.
    """
    return _Policy(game, _found(agent, game, seed, trust_code))


class _Bot(pyspiel.Bot):
    def __init__(self, game: SchottenGame, agent: Any) -> None:
        super().__init__()
        self.game, self.agent = game, agent
        self.restart()

    def step(self, state: Any) -> int:
        node = _decision(self.game, state)
        answer = self.agent.act(observe_first(node.states, node.player, node.rules.tactics))
        return int(action_array([answer], 1, type(self.agent).__name__)[0])

    def restart(self) -> None:
        if is_stateful(self.agent):
            self.agent.reset()

    def restart_at(self, state: Any) -> None:
        self.restart()


class _Policy(Policy):
    def __init__(self, game: SchottenGame, agent: Any) -> None:
        super().__init__(game, [0, 1])
        self.agent, self._checks_left = agent, 0 if hasattr(agent, "probabilities") else _CHECKED_ANSWERS
        self._answers: dict[bytes, dict[int, float]] = {}

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        node = _decision(self.game, state)
        obs, name = self._own_decisions(node), type(self.agent).__name__
        if (answer := self._answers.get(key := obs["observation"].tobytes())) is None:
            probabilities = probabilities_after(self.agent, obs, name)
            if self._checks_left and len(node.choices) > 1:
                self._checks_left -= 1
                refuse_varying(probabilities, probabilities_after(self.agent, obs, name), name)
            answer = dict(zip(node.choices, probabilities[node.choices].tolist(), strict=True))
            if len(self._answers) < _KEPT_ANSWERS:
                self._answers[key] = answer
        return dict(answer)

    def _own_decisions(self, node: History) -> Observation:
        nodes = line(self.game.root, node.actions()) if is_stateful(self.agent) else [node]
        rows = [observe_states(each.states, node.rules.tactics) for each in nodes if each.player == node.player]
        return {key: np.concatenate([row[key] for row in rows]) for key in rows[0]}


def _decision(game: SchottenGame, state: Any) -> History:
    """A state of a game that wraps ours, such as `cached_tree`, is found by its history."""
    if state.current_player() < 0:
        raise SchottenError("An agent is asked only where a player is to move, not at a chance node or the end.")
    return state.node if isinstance(state, SchottenState) else [*line(game.root, state.history())][-1]


def _found(agent: Any, game: SchottenGame, seed: int, trust_code: bool) -> Any:
    if not isinstance(game, SchottenGame):
        raise SchottenError(f"The game must be pyspiel.load_game('{NAME}'), not {shown(game)}.")
    if isinstance(agent, str | os.PathLike):
        return find_agent(agent, game.rules, trust_code).make(seed)
    if not is_agent(agent):
        raise SchottenError(f"An agent is a name, a path or an object with act(obs), not {shown(agent)}.")
    return agent

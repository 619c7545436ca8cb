"""The two ways to play many games for training. From the same seed they give the same steps."""

from typing import Any, NamedTuple

import numpy as np

import schotten_env
from schotten_env.core.deals import start_of
from schotten_env.core.observations import hidden_cards, sizes
from schotten_env.core.states import copy_of
from schotten_env.engine.calls import start_games
from schotten_env.engine.layout import HIDDEN_SIZE
from schotten_env.engine.state import NOBODY, STATE, States
from schotten_env.errors import SchottenError
from schotten_env.games import Games
from schotten_env.rules import Rules
from schotten_env.type_aliases import Bytes, Flags, Floats, Integers
from training.config.schema import Config
from training.config.values import code_parts
from training.user_code import import_with_options


class View(NamedTuple):
    """What the player to move sees in each game."""

    seats: Integers
    observations: Bytes
    masks: Bytes
    hidden: Bytes  # for the critic alone


class Step(NamedTuple):
    rewards: Floats  # [games, seat]
    done: Flags  # those games have started again
    winners: Bytes  # of those, whatever a wrapper makes of the rewards


def rules_of_games(config: Config) -> list[Rules]:
    """Each game keeps one variant of the mix. Every variant gets a game, and the rest are shared out by weight."""
    variants, weights = zip(*config.variants(), strict=True)
    ends = np.round(np.cumsum(weights) / sum(weights) * (config.ppo.games - len(variants))).astype(int)
    chosen = np.repeat(np.arange(len(variants)), 1 + np.diff(ends, prepend=0))
    # Shuffled, so that no variant keeps to one seat or to one member of the pool.
    return [variants[index] for index in np.random.default_rng(0).permutation(chosen)]


class BatchBackend:
    """A game keeps its own rules when it restarts."""

    def __init__(self, config: Config, seed: int) -> None:
        rules, self._start = rules_of_games(config), start_of(config.played())
        self._games = Games(len(rules), 0, **config.played().to_dict())
        for variant in set(rules):  # the learner has scrambled the seed
            rows = np.flatnonzero([each == variant for each in rules])
            self._games[rows] = Games(len(rows), seed + rows, **variant.to_dict())

    def view(self) -> View:
        obs = self._games.observe()
        return View(self._games.to_move, obs["observation"], obs["action_mask"], hidden_cards(self._games.states))

    def step(self, actions: Integers) -> Step:
        games, states = self._games, self._games.states
        games.step(actions)
        step = Step(games.rewards, games.is_over, states["winner"].copy())
        start_games(states, np.flatnonzero(step.done), states["seed"].copy(), True, self._start)
        return step

    def snapshot(self) -> States:
        return copy_of(self._games.states)

    def restore(self, states: States) -> None:
        self._games.states[:] = states


class AECBackend:
    """One PettingZoo env for each game, inside the user's wrappers. A truncated game counts as ended."""

    def __init__(self, config: Config, seed: int) -> None:
        wrappers = [import_with_options(*code_parts(each), "wrapper", "env") for each in config.wrappers]
        self._wrapped = bool(wrappers)
        self._shape = sizes(config.rules.tactics)[:1]
        self._envs: list[Any] = []
        for game, rules in enumerate(rules_of_games(config)):
            env = schotten_env.env(**rules.to_dict())
            for wrapper in wrappers:
                env = wrapper(env)
            env.reset(seed=seed + game)
            self._envs.append(env)
        self.view()  # so that a wrapper that will not do is refused before the run starts

    def view(self) -> View:
        seats = np.array([env.possible_agents.index(env.agent_selection) for env in self._envs])
        views = [env.observe(env.agent_selection) for env in self._envs]
        observations, masks = (np.stack([view[key] for view in views]) for key in ("observation", "action_mask"))
        if observations.shape[1:] != self._shape or observations.dtype != np.int8:
            raise SchottenError(
                "A wrapper changed the observation's shape or type. Change what the agent sees in a custom network, "
                "so that the change travels with the checkpoint."
            )
        return View(seats, observations, masks, np.stack([env.unwrapped.state()[-HIDDEN_SIZE:] for env in self._envs]))

    def step(self, actions: Integers) -> Step:
        rewards, done = np.zeros((len(actions), 2), np.float32), np.zeros(len(actions), bool)
        winners = np.full(len(actions), NOBODY, np.int8)
        for game, (env, action) in enumerate(zip(self._envs, actions.tolist(), strict=True)):
            env.step(action)
            rewards[game] = [env.rewards[agent] for agent in env.possible_agents]
            done[game] = env.terminations[env.agent_selection] or env.truncations[env.agent_selection]
            if done[game]:
                winners[game] = env.unwrapped.game.get_state()["winner"][0]
                env.reset()
        if not np.isfinite(rewards).all():
            raise SchottenError("A wrapper gave a reward that is not a finite number.")
        return Step(rewards, done, winners)

    def snapshot(self) -> States | None:
        """None where wrappers may hold more than can be saved."""
        return None if self._wrapped else np.concatenate([env.game.get_state() for env in self._envs], dtype=STATE)

    def restore(self, states: States) -> None:
        for env, state in zip(self._envs, states, strict=True):
            env.reset(seed=int(state["seed"]))  # the games after this one follow from its seed
            env.game.set_state(np.array([state], STATE))
            env.agent_selection = env.possible_agents[env.game.to_move]


def make_backend(config: Config, seed: int) -> AECBackend | BatchBackend:
    return AECBackend(config, seed) if config.backend == "aec" else BatchBackend(config, seed)

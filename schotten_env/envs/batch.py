"""Many games at once, with both seats in the caller's hands."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from schotten_env.core.observations import MOVERS, Observation, full_states
from schotten_env.core.states import all_rows, batch_seeds
from schotten_env.engine.state import UNFINISHED
from schotten_env.envs.base import METADATA, Environment, checked_games, whole_step
from schotten_env.envs.episodes import Episodes, Options, checked_render_mode
from schotten_env.errors import whole_number
from schotten_env.game import Game
from schotten_env.threads import Threads, with_own_threads
from schotten_env.type_aliases import Bytes, Flags, Floats, Integers


class BatchEnv(Environment):
    """`num_envs` games, each of which restarts as soon as it ends.

    Batches with different seeds share no deals. With a list of seeds, game `i` starts as `Game(seed=seed[i])`.
    Observations and actions have a leading axis of games, and are those of the player in `to_move`.
    `threads` share the work of a step, with the same results for any number.
    """

    metadata = METADATA

    def __init__(
        self,
        num_envs: int,
        seed: int | Sequence[int] | None = None,
        *,
        illegal_action: str = "raise",
        render_mode: str | None = None,
        reveal: bool = False,
        view: str = "cards",
        reward: str = "win",
        threads: int = 1,
        **rules: Any,
    ) -> None:
        self.num_envs, options = checked_games(num_envs), Options(illegal_action, reveal, view, reward)
        self._episodes = Episodes(batch_seeds(seed, self.num_envs), self._rules_among(rules), options)
        self._episodes.is_ready, self._begun = True, False
        self._require_arrays("A BatchEnv")
        self._episodes.threads = Threads(threads)
        self.render_mode = checked_render_mode(render_mode)
        self.single_observation_space = self._episodes.view.observation_space(self.rules)
        self.single_action_space = self._episodes.view.action_space(self.rules)

    @property
    def to_move(self) -> Integers:
        """The player whose decision it is, in each game."""
        return self._episodes.games.to_move

    def reset(self, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None) -> Observation:
        """Start every game: from `seed`, else the constructor's seed at first, else each from the seed that follows."""
        seeds = batch_seeds(seed, self.num_envs) if seed is not None else None if self._begun else self._episodes.seeds
        self._episodes.start(all_rows(self.num_envs), seeds, options)
        return self._present(self.observe())

    @whole_step
    def step(self, actions: Any) -> tuple[Observation, Floats, Flags, dict[str, NDArray[Any]]]:
        """Take an action in each game. Returns observations, rewards by player, which games ended, and how.

        Where a game ended, the observation is already that of the next one.
        """
        episodes = self._episodes
        episodes.step(actions)
        results = episodes.collect_results()
        done = results.endings != UNFINISHED
        if len(ended := done.nonzero()[0]):
            episodes.start(ended)
        obs = episodes.view.observe(episodes.games.states, episodes.rules.tactics, MOVERS)
        return self._present(obs), results.rewards, done, {**results.info(), "points": results.points}

    @with_own_threads
    def observe(self) -> Observation:
        """The current observations again, in fresh arrays."""
        return self._episodes.games.observe(view=self.view)

    def state(self) -> Bytes:
        """For critics: each mover's observation array, and then the hidden cards."""
        return full_states(self._episodes.games.states, self.tactics)

    def game(self, index: int) -> Game:
        """A copy of one of the games."""
        return self._episodes.games[whole_number("A game's index", index, 0, self.num_envs - 1)]

    def render(self) -> tuple[Any, ...]:
        """Each game, as its mover sees it."""
        movers = enumerate(self.to_move.tolist())
        return tuple(self._episodes.render(row, mover, self.render_mode) for row, mover in movers)

    def close(self) -> None:
        """End its threads. Another step would start them again."""
        self._threads.close()

    def _present(self, obs: Observation) -> Observation:
        self._begun = True
        if self.render_mode == "human":
            self.render()
        return obs

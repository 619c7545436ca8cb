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
    """Many games for self-play, each of which restarts as soon as it ends. You act for the player in `to_move`.

    Args:
        num_envs: The number of games.
        seed: One number, or a list with which game `i` starts as `Game(seed[i])`. Different numbers share no deals.
        illegal_action: `"raise"` for `IllegalMove`, or `"forfeit"` to end that game as a loss.
        render_mode: None, `"ansi"` for text, `"rgb_array"` for an image, or `"human"` to print after each step.
        reveal: Whether renders show both hands.
        view: The form of observations and actions: `"cards"` or `"features"`.
        reward: `"win"` pays +1, 0 or -1 at the end. `"stones"` also pays 0.25 a claim, at the opponent's cost.
        threads: How many threads share a step. The results are the same for any number.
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
        """`[games]`: the player whose decision it is."""
        return self._episodes.games.to_move

    def reset(self, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None) -> Observation:
        """Start every game, and return what `observe` would.

        Args:
            seed: As for the constructor. With None, the first reset uses the constructor's, and later ones deal anew.
            options: `{"position": position}` starts every game at that position, a dict or a `Game`.
        """
        seeds = batch_seeds(seed, self.num_envs) if seed is not None else None if self._begun else self._episodes.seeds
        self._episodes.start(all_rows(self.num_envs), seeds, options)
        return self._present(self.observe())

    @whole_step
    def step(self, actions: Any) -> tuple[Observation, Floats, Flags, dict[str, NDArray[Any]]]:
        """Take an action in each game.

        Args:
            actions: `[games]` action numbers.

        Returns:
            obs: As from `observe`. Where a game ended, it is already the next game's.
            rewards: `[games, 2]`, by player.
            done: `[games]`: whether the game ended.
            info: `winner`, `ending` and `forfeit`, each `[games]`, and `points` `[games, 2]`, of the stepped games.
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
        """The movers' `observation` `[games, size]` and `action_mask` `[games, actions]`, in fresh arrays."""
        return self._episodes.games.observe(view=self.view)

    def state(self) -> Bytes:
        """For critics, `[games, size + 128]`: each mover's observation in the card view, and then the hidden cards."""
        return full_states(self._episodes.games.states, self.tactics)

    def game(self, index: int) -> Game:
        """A copy of the game in row `index`."""
        return self._episodes.games[whole_number("A game's index", index, 0, self.num_envs - 1)]

    def render(self) -> tuple[Any, ...]:
        """A text or an image for each game, as its mover sees it."""
        movers = enumerate(self.to_move.tolist())
        return tuple(self._episodes.render(row, mover, self.render_mode) for row, mover in movers)

    def close(self) -> None:
        """End the threads. Another step would start them again."""
        self._threads.close()

    def _present(self, obs: Observation) -> Observation:
        self._begun = True
        if self.render_mode == "human":
            self.render()
        return obs

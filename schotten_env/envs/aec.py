"""The PettingZoo environment. It does the stock wrappers' checks itself, at a small part of their cost."""

from typing import Any

from gymnasium import spaces
from pettingzoo import AECEnv

from schotten_env.core.observations import full_states
from schotten_env.core.states import all_rows, seeds_from
from schotten_env.engine.calls import FINISHED
from schotten_env.engine.state import FORFEIT
from schotten_env.envs.base import METADATA, Environment
from schotten_env.envs.episodes import Episodes, NotReset, Options, checked_render_mode
from schotten_env.errors import IllegalMove, SchottenError, shown
from schotten_env.game import Game
from schotten_env.type_aliases import Bytes
from schotten_env.views.cards import array_space

AGENTS = ("player_0", "player_1")
_PLAYERS = {agent: player for player, agent in enumerate(AGENTS)}


class SchottenTottenAEC(Environment, AECEnv[str, Any, Any]):
    """Schotten Totten for `player_0` and `player_1`. In the tactic game, one of them may take several steps in a row.

    Observation: `{"observation": int8 array, "action_mask": int8 array}`; `observation_layout` names the parts.
    Actions: `Discrete(487)`, or `Discrete(1171)` with `tactics=True`; `move_text` spells them.
    With `view="features"`: a float32 array, and `Discrete(55)` or `Discrete(64)`. With `view="text"`: strings.
    Rewards: at the end, +1 and -1, or 0 each for a draw. An episode is a whole series of `rounds`.
    Versions: v0 is the first.
    """

    metadata = METADATA | {"name": "schotten_totten_v0", "is_parallelizable": False}

    def __init__(
        self,
        render_mode: str | None = None,
        *,
        illegal_action: str = "raise",
        reveal: bool = False,
        view: str = "cards",
        reward: str = "win",
        **rules: Any,
    ) -> None:
        super().__init__()
        options = Options(illegal_action, reveal, view, reward)
        self._episodes = episodes = Episodes(seeds_from(None, 1), self._rules_among(rules), options)
        self.render_mode = checked_render_mode(render_mode)
        self.possible_agents = list(AGENTS)
        self.agents: list[str] = []
        self.observation_spaces = {agent: episodes.view.observation_space(self.rules) for agent in AGENTS}
        self.action_spaces = {agent: episodes.view.action_space(self.rules) for agent in AGENTS}
        self.state_space = array_space(self.rules, hidden=True)

    @property
    def game(self) -> Game:
        """The game being played. To try moves on it, take its `copy()`."""
        return self._episodes.game(0)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start `Game(seed)`, the game that follows the last one, or `options["position"]`."""
        episodes = self._episodes
        episodes.games = episodes.games.copy()  # so that the last `game` stays as it ended
        episodes.start(all_rows(1), None if seed is None else seeds_from(seed, 1), options)
        self.agents = list(AGENTS)
        self.agent_selection = AGENTS[self.game.to_move]
        self._skip_agent_selection = None
        self.rewards = dict.fromkeys(AGENTS, 0.0)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.terminations = dict.fromkeys(AGENTS, False)
        self.truncations = dict.fromkeys(AGENTS, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in AGENTS}
        self._present()

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        self._episodes.require_ready()
        return super().agent_iter(max_iter)

    def observe(self, agent: str) -> Any:
        if agent not in _PLAYERS:
            raise SchottenError(f"There is no agent {shown(agent)}. The agents are {' and '.join(AGENTS)}.")
        if not (episodes := self._episodes).is_ready:
            raise NotReset
        obs = episodes.view.observe_one(episodes.games.states, _PLAYERS[agent], episodes.rules.tactics)
        return obs if episodes.view.gives_arrays else obs["observation"]

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self._episodes.is_ready:
            raise NotReset
        return super().last(observe)

    def step(self, action: Any) -> None:
        if not self.agents:
            raise NotReset
        agent, episodes = self.agent_selection, self._episodes
        if self.terminations[agent] or self.truncations[agent]:
            if action is not None:
                raise IllegalMove(f"The game is over, so {agent}'s action must be None, not {shown(action)}.")
            self._was_dead_step(action)
            return
        mover = episodes.view.step_one(episodes.games.states, action, episodes.forfeit)
        self._cumulative_rewards[agent] = 0.0
        self.agent_selection = AGENTS[1 - _PLAYERS[agent] if mover == FINISHED else mover]
        if mover == FINISHED or episodes.options.reward != "win":
            self._pay(mover == FINISHED)
        else:
            self.rewards = {"player_0": 0.0, "player_1": 0.0}
        if self.render_mode == "human" or not episodes.view.gives_arrays:
            self._present()

    def state(self) -> Bytes:
        """For critics: the mover's observation array, and then the hidden cards."""
        return full_states(self.game._states, self.tactics)[0]

    def render(self) -> Any:
        """The board as the selected agent sees it, or with both hands if the environment was made with `reveal`."""
        self._episodes.require_ready()
        return self._episodes.render(0, _PLAYERS[self.agent_selection], self.render_mode)

    def close(self) -> None:
        """Nothing is held open."""

    def _present(self) -> None:
        episodes = self._episodes
        for agent in () if episodes.view.gives_arrays else AGENTS:
            mask = episodes.view.mask_one(episodes.games.states, _PLAYERS[agent], self.tactics)
            self.infos[agent] = self.infos[agent] | {"action_mask": mask}
        if self.render_mode == "human":
            self.render()

    def _pay(self, is_over: bool) -> None:
        results = self._episodes.collect_results()
        self.rewards = dict(zip(AGENTS, results.rewards[0].tolist(), strict=True))
        self._accumulate_rewards()
        if is_over:
            self.terminations = dict.fromkeys(AGENTS, True)
            self.infos = {agent: results.first_info() for agent in AGENTS}
        if results.endings[0] == FORFEIT:
            self._episodes.count_forfeit()


def env(render_mode: str | None = None, **options: Any) -> SchottenTottenAEC:
    """Make the PettingZoo AEC environment. `options` are the rule options, and the last four arguments below.

    Args:
        render_mode: None, `"ansi"` for text, `"rgb_array"` for an image, or `"human"` to print after each step.
        illegal_action: `"raise"` for `IllegalMove`, or `"forfeit"` to end that game as a loss.
        reveal: Whether renders show both hands.
        view: The form of observations and actions: `"cards"`, `"features"` or `"text"`.
        reward: `"win"` pays +1, 0 or -1 at the end. `"stones"` also pays 0.25 a claim, at the opponent's cost.
    """
    return SchottenTottenAEC(render_mode, **options)

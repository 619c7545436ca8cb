"""The PettingZoo environment. It does the stock wrappers' checks itself, at a small part of their cost."""

from typing import Any

from gymnasium import spaces
from pettingzoo import AECEnv

from schotten_env.core.notation import action_number
from schotten_env.core.observations import full_states, observe_first
from schotten_env.core.states import following_seeds, results_of, seeds_from
from schotten_env.engine.actions import NO_ACTION, TACTIC_ACTIONS
from schotten_env.engine.calls import FINISHED, REFUSED, step_game
from schotten_env.envs.settings import RENDER_FPS, RENDER_MODES, HasSettings, Settings, not_reset
from schotten_env.envs.stepping import CountsForfeits, one_action, one_in_view, take_actions
from schotten_env.errors import IllegalMove, SchottenError, shown
from schotten_env.game import Game
from schotten_env.text.describing import describe
from schotten_env.text.spaces import Description
from schotten_env.type_aliases import Bytes, Floats, Integers

AGENTS = ("player_0", "player_1")
_PLAYERS = {agent: player for player, agent in enumerate(AGENTS)}


class SchottenTottenAEC(CountsForfeits, HasSettings, AECEnv[str, Any, Any]):
    """Schotten Totten for `player_0` and `player_1`. In the tactic game, one of them may take several steps in a row.

    Observation: `{"observation": int8 array, "action_mask": int8 array}`; `observation_layout` names the parts.
    Actions: `Discrete(487)`, or `Discrete(1171)` with `tactics=True`; `move_text` spells them.
    With `view="features"`: a float32 array, and `Discrete(55)` or `Discrete(64)`. With `view="text"`: strings.
    Rewards: at the end, +1 and -1, or 0 each for a draw. An episode is a whole series of `rounds`.
    Versions: v0 is the first.
    """

    metadata = {  # noqa: RUF012 - the library declares it so
        "name": "schotten_totten_v0",
        "render_modes": RENDER_MODES,
        "render_fps": RENDER_FPS,
        "is_parallelizable": False,
    }
    _is_plain = True  # the default view and reward, for which a step needs no arrays
    _lifted: Integers | None = None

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
        self._settings = Settings(self._rules_among(rules), illegal_action, render_mode, reveal, view, reward)
        self._is_plain = (view, reward) == ("cards", "win")
        self.render_mode = render_mode
        self.possible_agents = list(AGENTS)
        self.agents: list[str] = []
        self.observation_spaces = {agent: self._settings.observation_space() for agent in AGENTS}
        self.action_spaces = {agent: self._settings.action_space() for agent in AGENTS}
        self.state_space = self._settings.array_space(hidden=True)
        self._seeds = seeds_from(None, 1)
        self._game: Game | None = None

    @property
    def game(self) -> Game:
        """The game being played. To try moves on it, take its `copy()`."""
        if self._game is None:
            raise not_reset()
        return self._game

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start `Game(seed)`, the game that follows the last one, or `options["position"]`."""
        seeds = following_seeds(self._seeds) if seed is None else seeds_from(seed, 1)
        states, last_action = self._settings.begin(seeds, options)
        self._seeds, self._game = seeds, Game.from_state(states, self.rules, last_action)
        self._lifted = self._settings.nothing_lifted(1)
        self.agents = list(AGENTS)
        self.agent_selection = AGENTS[self._game.to_move]
        self._skip_agent_selection = None
        self.rewards = dict.fromkeys(AGENTS, 0.0)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.terminations = dict.fromkeys(AGENTS, False)
        self.truncations = dict.fromkeys(AGENTS, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in AGENTS}
        self._present()

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        if self._game is None:
            raise not_reset()
        return super().agent_iter(max_iter)

    def observe(self, agent: str) -> Any:
        if agent not in _PLAYERS:
            raise SchottenError(f"There is no agent {shown(agent)}. The agents are {' and '.join(AGENTS)}.")
        obs = observe_first(self.game._states, _PLAYERS[agent], self._settings.rules.tactics)
        if not self._is_plain and self._settings.view == "text":
            return Description(describe(obs))
        return obs if self._lifted is None else one_in_view(obs, self._lifted)

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._game is None:
            raise not_reset()
        return super().last(observe)

    def step(self, action: Any) -> None:
        game = self._game
        if game is None or not self.agents:
            raise not_reset()
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            if action is not None:
                raise IllegalMove(f"The game is over, so {agent}'s action must be None, not {shown(action)}.")
            self._was_dead_step(action)
            return
        if not self._is_plain and self._settings.view == "text":
            action = self._settings.action_in(action, game.observe(game.to_move))
        elif type(action) is not int:
            action = action_number(action)
        bonus = None
        if self._is_plain and 0 <= action < TACTIC_ACTIONS and (mover := step_game(game._states, action)) != REFUSED:
            game._last_action = action
        else:
            mover, bonus = self._step_in_general(game, action)
        self._cumulative_rewards[agent] = 0.0
        if mover == FINISHED:
            self._finish(game, agent)
        else:
            self.rewards = {"player_0": 0.0, "player_1": 0.0}
            self.agent_selection = AGENTS[mover]
        if bonus is not None:
            for player, amount in zip(AGENTS, bonus[0].tolist(), strict=True):
                self.rewards[player] += amount
                self._cumulative_rewards[player] += amount
        if self.render_mode == "human" or not self._is_plain:
            self._present()

    def state(self) -> Bytes:
        """For critics: the mover's observation array, and then the hidden cards."""
        return full_states(self.game._states, self.rules.tactics)[0]

    def render(self) -> Any:
        """The board as the selected agent sees it, or with both hands if the environment was made with `reveal`."""
        return self._settings.render(self.game, _PLAYERS[self.agent_selection], self.render_mode)

    def close(self) -> None:
        """Nothing is held open."""

    def _present(self) -> None:
        for agent in AGENTS if self._settings.view == "text" else ():
            self.infos[agent] = self.infos[agent] | {"action_mask": self.game.observe(_PLAYERS[agent])["action_mask"]}
        if self.render_mode == "human":
            self.render()

    def _step_in_general(self, game: Game, action: int) -> tuple[int, Floats | None]:
        actions = one_action(self._settings, game._states, action)
        (made,), bonus = take_actions(self._settings, game._states, actions, self._lifted, lambda _: "")
        if game.ending == "forfeit":
            self._count_forfeit()
        elif made != NO_ACTION:
            game._last_action = int(made)
        return FINISHED if game.is_over else game.to_move, bonus

    def _finish(self, game: Game, last_agent: str) -> None:
        results = results_of(game._states)
        self.rewards = dict(zip(AGENTS, results.rewards[0].tolist(), strict=True))
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(AGENTS, True)
        self.infos = {agent: results.first_info() for agent in AGENTS}
        self.agent_selection = AGENTS[1 - _PLAYERS[last_agent]]


def env(render_mode: str | None = None, **options: Any) -> SchottenTottenAEC:
    """The PettingZoo AEC environment. It takes the rule options, `view`, `reward`, `illegal_action` and `reveal`."""
    return SchottenTottenAEC(render_mode, **options)

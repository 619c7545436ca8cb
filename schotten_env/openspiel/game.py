"""The game and its states, as OpenSpiel wants them."""

import json
import re
from typing import Any

import pyspiel

from schotten_env.core.notation import move_text
from schotten_env.engine.actions import action_count
from schotten_env.engine.cards import CLAN_CARDS, FACES
from schotten_env.engine.state import NOBODY
from schotten_env.errors import SchottenError
from schotten_env.files import parse_json
from schotten_env.game import Game
from schotten_env.openspiel.history import CHANCE, TERMINAL, History
from schotten_env.openspiel.observers import Observer, most_decisions
from schotten_env.openspiel.resampling import Sampler, resampled_actions
from schotten_env.rendering.text import render_text
from schotten_env.rules import Rules

NAME = "python_schotten_totten"

# OpenSpiel gives a parameter one type, and its text form of a game has no quoting.
_RANDOM_OPENER = -1
_WRITTEN_OUT = "hex-"  # before the digits of a position's JSON
_DEFAULTS = Rules().to_dict() | {"start": ""}

_GAME_TYPE = pyspiel.GameType(
    short_name=NAME,
    long_name="Schotten Totten",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=2,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_DEFAULTS,
)


def load_game(**rules: Any) -> "SchottenGame":
    """The OpenSpiel game for these rule options. Unlike in `pyspiel.load_game`, `start` may be a dict or a `Game`."""
    return pyspiel.load_game(NAME, _parameters(Rules.of(rules)))


class SchottenGame(pyspiel.Game):
    def __init__(self, params: dict[str, Any] | None = None) -> None:
        self.rules = _rules(params or {})
        info = pyspiel.GameInfo(
            num_distinct_actions=action_count(self.rules.tactics),
            max_chance_outcomes=FACES if self.rules.tactics else CLAN_CARDS,
            num_players=2,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=most_decisions(self.rules),
        )
        super().__init__(_GAME_TYPE, info, _parameters(self.rules))
        self.root = History.root(self.rules)

    def new_initial_state(self) -> "SchottenState":
        return SchottenState(self)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Observer | None:
        """A player's observation or information state. OpenSpiel takes None to mean that there is no other kind."""
        kind = iig_obs_type if isinstance(iig_obs_type, pyspiel.IIGObservationType) else None
        if params:
            raise SchottenError("The game's observers take no parameters.")
        if kind and not (kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER):
            return None
        return Observer(self.rules, bool(kind and kind.perfect_recall))

    def __reduce__(self) -> tuple[Any, ...]:
        return SchottenGame, (_parameters(self.rules),)


class SchottenState(pyspiel.State):
    def __init__(self, game: SchottenGame) -> None:
        super().__init__(game)
        self.node = game.root

    def current_player(self) -> int:
        return self.node.player

    def is_terminal(self) -> bool:
        return self.node.player == TERMINAL

    def is_chance_node(self) -> bool:
        return self.node.player == CHANCE

    def legal_actions(self, *player: int) -> list[int]:
        """The usual case is answered here, since OpenSpiel would call back into Python several times for it."""
        return super().legal_actions(*player) if player or self.node.player < 0 else self.node.choices.copy()

    def chance_outcomes(self) -> list[tuple[int, float]]:
        if self.node.player != CHANCE:
            raise SchottenError("Only a chance node has chance outcomes.")
        return self.node.outcomes()

    def returns(self) -> list[float]:
        winner = self.node.states["winner"][0]
        return [0.0, 0.0] if winner == NOBODY else [1.0, -1.0] if winner == 0 else [-1.0, 1.0]

    def resample_from_infostate(self, player: int, sampler: Sampler) -> "SchottenState":
        game = self.get_game()
        state = game.new_initial_state()
        for action in resampled_actions(game.root, self.node, player, sampler):
            state.apply_action(action)
        return state

    def _legal_actions(self, player: int) -> list[int]:
        return self.node.choices

    def _apply_action(self, action: int) -> None:
        self.node = self.node.after(action)

    def _action_to_string(self, player: int, action: int) -> str:
        return self.node.outcome_text(action) if player == CHANCE else move_text(action)

    def __str__(self) -> str:
        board = render_text(Game.from_state(self.node.seen_states([0, 1]), self.node.rules), 0, reveal=True)
        return f"{board}\nHistory: {' '.join(map(str, self.node.actions()))}"


def _rules(parameters: dict[str, Any]) -> Rules:
    options = parameters | {"start": parameters.get("start") or None}
    if options.get("first_player") == _RANDOM_OPENER:
        options["first_player"] = "random"
    if written := re.fullmatch(f"{_WRITTEN_OUT}((?:[0-9a-f]{{2}})+)", parameters.get("start", "")):
        options["start"] = parse_json(bytes.fromhex(written[1]).decode(errors="replace"), "Start")
    try:
        return Rules.of(options)
    except SchottenError as error:
        advice = " OpenSpiel fills in each rule left out: give the start's, or use schotten_env.openspiel.load_game."
        raise SchottenError(f"{error}{advice * str(error).startswith('The start has')}") from None


def _parameters(rules: Rules) -> dict[str, Any]:
    """The rules as OpenSpiel's parameters. They name no file, so a serialised game opens anywhere."""
    parameters = rules.to_dict()
    if rules.first_player == "random":
        parameters["first_player"] = _RANDOM_OPENER
    if isinstance(rules.start, dict):
        parameters["start"] = _WRITTEN_OUT + json.dumps(rules.start, separators=(",", ":")).encode().hex()
    return parameters


pyspiel.register_game(_GAME_TYPE, SchottenGame)

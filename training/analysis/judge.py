"""A network's verdict on a position, on a move, or on a game."""

import dataclasses
import math
import zlib
from collections.abc import Container, Iterator
from typing import Any

import numpy as np

from schotten_env.bots.specs import parse_agent, source_of
from schotten_env.core.notation import MOVE_TEXTS, parse_move
from schotten_env.engine.layout import AT
from schotten_env.engine.legality import MAX_MOVES
from schotten_env.errors import SchottenError, shown
from schotten_env.game import Game
from schotten_env.records import Record
from schotten_env.rules import Rules
from training.agents.loading import load_agent, network_of, network_tactics
from training.analysis import results
from training.analysis.position import JudgedPosition
from training.analysis.results import Advice, Decision, Review
from training.networks.policy import Policy

# At an effort of 1: the worlds for the finalists. The first stage tries every legal move.
_ADVICE_WORLDS, _ADVICE_SCHEDULE = 40, ((MAX_MOVES, 1 / 20), (12, 1 / 8), (8, 1 / 3), (5, 1))
_REVIEW_WORLDS, _REVIEW_SCHEDULE = 48, ((MAX_MOVES, 1 / 24), (9, 1 / 8), (4, 3 / 8), (2, 1))
_STONE_WORLDS = 28
_LEAST_WORLDS = 8  # fewer would say too little about the noise
_DIGITS = 4


@dataclasses.dataclass(frozen=True)
class Judge:
    """Its answers depend on the mover's observation, `seed` and `effort` alone."""

    name: str
    policy: Policy
    seed: int = 0
    effort: float = 1.0

    @classmethod
    def of(cls, agent: Any, rules: Rules, seed: int = 0, effort: float = 1.0, trust_code: bool = False) -> "Judge":
        """A judge from an agent that has a network, or from its name."""
        if isinstance(agent, str) and parse_agent(agent).inner.is_for_one_game:  # which could not even be loaded
            raise _no_network(agent)
        loaded = agent if hasattr(agent, "act") else load_agent(agent, 0, trust_code, **rules.to_dict())
        name = source.name if (source := source_of(loaded)) else type(loaded).__name__
        if not isinstance(policy := network_of(loaded), Policy):
            raise _no_network(name)
        if network_tactics(loaded) != rules.tactics:
            raise SchottenError(f"{shown(name)} cannot judge a game with tactics={rules.tactics}. Choose another.")
        return cls(name, policy, seed, effort)

    def advise(self, game: Game, include: str | None = None) -> Advice:
        """The best moves of the player to move, with `include` among them, and who is likely to take each stone."""
        if game.is_over:
            raise SchottenError("The game is over, so there is no move to find. Choose an earlier position.")
        if include is not None:
            game.copy().play(include)  # to refuse an illegal one
        position, action = self._position(game), None if include is None else parse_move(include)
        estimates = position.estimates(self._worlds(_ADVICE_WORLDS), _ADVICE_SCHEDULE, action)
        stones = position.stone_chances(parse_move(estimates[0].move), self._worlds(_STONE_WORLDS))
        return Advice(
            player=game.to_move,
            chance=_rounded(estimates[0].chance),
            exact=position.exact,
            horizon="game" if position.whole_game else "round",
            moves=[
                {"move": move, "chance": _rounded(chance), "error": _rounded(error)}
                for move, chance, error in estimates
            ],
            stones=[
                {"stone": stone, "mine": _rounded(mine), "theirs": _rounded(theirs)}
                for stone, (mine, theirs) in enumerate(stones, 1)
            ],
        )

    def review(self, record: Record) -> Review:
        """Every decision of a game, and each player's totals."""
        decisions, end = list(self.decisions(record)), record.game()
        replaced = [record.game(number - 1).to_move for number in record.replaced]
        players = [
            results.Player(
                name=name,
                forfeits=int(record.forfeit == player),
                replaced=replaced.count(player),
                **results.tally([each for each in decisions if each["player"] == player]),
            )
            for player, name in enumerate(record.players)
        ]
        return Review(players=players, winner=end.winner, finished=end.is_over, decisions=decisions)

    def decisions(self, record: Record, players: Container[int] = (0, 1)) -> Iterator[Decision]:
        """These players' decisions, judged lazily. A replaced move was not their decision."""
        game = record.game(0)
        for number, move in enumerate(record.moves, 1):
            before = game.copy()
            game.play(move)
            if before.to_move in players and number not in record.replaced:
                yield self.decision(before, move, number)

    def decision(self, game: Game, move: str, number: int) -> Decision:
        """Judge a legal move. `number` is its place in the game, from 1."""
        position, action = self._position(game), parse_move(move)
        estimates = position.estimates(self._worlds(_REVIEW_WORLDS), _REVIEW_SCHEDULE, action)
        best, played = estimates[0], next(each for each in estimates if each.move == MOVE_TEXTS[action])
        chance, error = _rounded(best.chance), _rounded(played.error)
        loss = _rounded(chance - _rounded(played.chance))
        deck = game.observe(game.to_move)["observation"][AT.clan_deck_size]
        return Decision(
            number=number,
            player=game.to_move,
            move=played.move,
            best=best.move,
            chance=chance,
            loss=loss,
            error=error,
            mark=results.mark_for(loss, error),
            exact=position.exact,
            horizon="game" if position.whole_game else "round",
            phase=next(phase for phase, least in results.PHASES.items() if deck >= least),
        )

    def _position(self, game: Game) -> JudgedPosition:
        obs = game.observe(game.to_move)
        return JudgedPosition(
            self.policy, obs, np.random.default_rng([self.seed, zlib.crc32(obs["observation"].tobytes())])
        )

    def _worlds(self, usual: int) -> int:
        return max(math.ceil(self.effort * usual), _LEAST_WORLDS)


def _rounded(value: float) -> float:
    return round(float(value), _DIGITS)


def _no_network(name: str) -> SchottenError:
    return SchottenError(f"{shown(name)} has no network to judge with. Name a checkpoint, or 'champion'.")

"""Many games in one array: the simulator under the environments, matches, the trainer and the searches."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from schotten_env.bots.base import checked_batch
from schotten_env.core.deals import dealt_states
from schotten_env.core.observations import MOVERS, Observation
from schotten_env.core.states import (
    MAX_GAMES,
    Pickled,
    all_rows,
    batch_seeds,
    copy_of,
    following_seeds,
    is_seed_list,
    put_states,
    results_of,
    rules_in,
    seeds_from,
    take_states,
)
from schotten_env.core.worlds import determinized, worlds_behind
from schotten_env.engine.layout import BASE_SIZE
from schotten_env.engine.state import OVER, STATE, States
from schotten_env.errors import SchottenError, one_of, shown, whole_number
from schotten_env.game import Game
from schotten_env.rules import Rules
from schotten_env.type_aliases import Flags, Floats, Integers, Seeds
from schotten_env.views import view_named

Seed = int | Sequence[int] | NDArray[Any] | None
Rows = slice | Sequence[int] | NDArray[Any]


class NoSuchGame(SchottenError, IndexError):
    pass


class Games:
    """A batch of games, for search and for your own training loop. No game restarts by itself.

    `games[rows]` is a copy, for a slice, an array of indices or a mask, and one index gives a `Game`.
    `games[rows] = other` assigns a `Games` with a game for each row, or one `Game` to every row.

    Args:
        num_games: The number of games.
        seed: One number, or a list with a seed for each game. The deals are those of `BatchEnv(num_games, seed)`.

    >>> games = Games(8, seed=0)
    >>> games.step(games.observe()["action_mask"].argmax(1))
    >>> games[:2].to_move.tolist()
    [1, 1]
    """

    def __init__(self, num_games: int, seed: Seed = None, **rules: Any) -> None:
        self._rules = Rules.of(rules)
        seeds = batch_seeds(seed, whole_number("The number of games", num_games, 0, MAX_GAMES))
        self.states = dealt_states(seeds, self._rules)

    @classmethod
    def of(cls, states: States, rules: Rules) -> "Games":
        """Internal: the games that live in these states, which are shared. Only `tactics` must hold for them all."""
        games = cls.__new__(cls)
        games.states, games._rules = states, rules
        return games

    @classmethod
    def from_games(cls, games: Iterable[Game | dict[str, Any]]) -> "Games":
        """Copies of `games`, each a `Game` or a position. They may differ in any rule option but `tactics`."""
        if isinstance(games, Mapping | str) or not isinstance(games, Iterable):
            raise SchottenError(f"from_games takes a list, each a Game or a position, not {shown(games)}.")
        each = [game if isinstance(game, Game) else Game.from_dict(game) for game in games]
        if len({game.rules.tactics for game in each}) != 1:
            raise SchottenError("from_games takes one or more games, either all with tactic cards or all without.")
        states = np.frombuffer(bytearray().join(game._states.tobytes() for game in each), STATE)
        first = each[0].rules
        return cls.of(states, first if all(game.rules == first for game in each) else first.without_start())

    @classmethod
    def from_observations(cls, obs: Mapping[str, Any], seed: Seed = None) -> "Games":
        """Sample a game that could lie behind each observation. The observer becomes player 0.

        Args:
            obs: `observation` `[games, size]` and `action_mask` `[games, actions]`, in the card view.
            seed: Deals the unseen cards, differently in each row. A list gives each row its own seed.
        """
        observations, _ = checked_batch(obs)
        states = worlds_behind(observations, _world_seeds(seed, len(observations)))
        for row in np.flatnonzero((states["phase"] == OVER) & (states["rounds_played"] < states["rounds"])):
            raise SchottenError(f"The game in row {row} was forfeited, and its observation does not say by whom.")
        return cls.of(states, Rules(tactics=observations.shape[1] > BASE_SIZE))

    @property
    def to_move(self) -> Integers:
        """`[games]`: the player whose decision it is."""
        return self.states["to_move"].astype(np.int64)

    @property
    def is_over(self) -> Flags:
        """`[games]`: whether the last round has ended."""
        return self.states["phase"] == OVER

    @property
    def rewards(self) -> Floats:
        """`[games, 2]`, by player: +1, 0 or -1 once the game is over, and 0 before."""
        return results_of(self.states).rewards

    def observe(self, player: Any = None, view: str = "cards") -> Observation:
        """What a player knows and may do in each game.

        Args:
            player: 0, 1 or `[games]`, or None for each game's mover. Only a mover's mask allows a move.
            view: `"cards"`, `"features"` or `"text"`.

        Returns:
            `observation` `[games, size]`, or a text for each game, and `action_mask` `[games, actions]`.
        """
        players = MOVERS if player is None else self._players(player)
        return view_named(view).observe(self.states, self._rules.tactics, players)

    def step(self, actions: Any, view: str = "cards", *, illegal_action: str = "raise") -> None:
        """Take an action in each game, in place.

        Args:
            actions: `[games]` action numbers, or texts in the text view. A game that is over ignores its action.
            view: The view that the actions are in: `"cards"`, `"features"` or `"text"`.
            illegal_action: `"raise"` for `IllegalMove`, which changes no game, or `"forfeit"` to lose that game.
        """
        forfeit = one_of("'illegal_action'", illegal_action, ("raise", "forfeit")) == "forfeit"
        view_named(view).step(self.states, actions, forfeit)

    def determinize(self, player: Any = None, seed: Seed = None) -> "Games":
        """Sample copies that a player cannot tell from these games. None depends on the cards that were hidden.

        Args:
            player: 0, 1 or `[games]`, or None for each game's mover. All that they have not seen is dealt anew.
            seed: Decides those deals, differently in each row. A list gives each row its own seed.
        """
        players = self.to_move if player is None else self._players(player)
        return self.of(determinized(self.states, players, _world_seeds(seed, len(self))), self._rules)

    def copy(self) -> "Games":
        """Independent games that would go on in the same way."""
        return self.of(copy_of(self.states), self._rules)

    def __len__(self) -> int:
        return len(self.states)

    def __iter__(self) -> Iterator[Game]:
        return (self[row] for row in range(len(self)))

    @overload
    def __getitem__(self, rows: int | np.integer) -> Game: ...
    @overload
    def __getitem__(self, rows: Rows) -> "Games": ...
    def __getitem__(self, rows: Any) -> Any:
        chosen = self._rows(rows)
        states = take_states(self.states, chosen.reshape(-1))
        if chosen.ndim:
            return self.of(states, self._rules)
        own = rules_in(states[0])
        return Game.from_state(states, self._rules if own == self._rules.without_start() else own)

    def __setitem__(self, rows: int | Rows, games: "Games | Game") -> None:
        chosen = self._rows(rows).reshape(-1)
        if not isinstance(games, Game) and not (isinstance(games, Games) and len(games) == len(chosen)):
            raise SchottenError(f"Those rows take a Games of {len(chosen)}, or one Game, not {shown(games)}.")
        if games._rules.tactics != self._rules.tactics:
            raise SchottenError(f"These games have tactics={self._rules.tactics}, and so must those that are put in.")
        put_states(self.states, chosen, games._states if isinstance(games, Game) else games.states)
        if games._rules != self._rules:
            self._rules = self._rules.without_start()

    __copy__ = copy

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"states": Pickled(self.states)}

    def __repr__(self) -> str:
        return f"<Games: {len(self)}, of which {np.count_nonzero(self.is_over)} are over>"

    def _rows(self, rows: Any) -> Integers:
        """The indices that `rows` selects: `[games]`, or a scalar for one index."""
        try:
            chosen = np.asarray(all_rows(len(self))[rows])
            if chosen.ndim <= 1 and not isinstance(rows, tuple):
                return chosen
        except (IndexError, TypeError, ValueError):
            pass
        raise NoSuchGame(
            f"Choose among {len(self)} games by an index below that, a slice, a list of indices, or a mask of that "
            f"length, not by {shown(rows)}."
        )

    def _players(self, player: Any) -> Integers:
        try:
            players = np.asarray(player)
            if players.dtype.kind in "iu" and not (players >> 1).any():
                return np.broadcast_to(players, len(self)).astype(np.int64)
        except (TypeError, ValueError):
            pass
        raise SchottenError(f"'player' must be 0, 1, or {len(self)} of those, one for each game, not {shown(player)}.")


def _world_seeds(seed: Seed, games: int) -> Seeds:
    """A seed for each sampled world. It avoids `SeedSequence`, which would take a third of the time to determinize."""
    if is_seed_list(seed):
        return batch_seeds(seed, games)
    return following_seeds(seeds_from(following_seeds(seeds_from(seed, 1))[0], games))

"""Playing by search: how much of it a decision gets, and when the solver takes over."""

import functools
import math
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

from schotten_env.bots.base import CheckedAgent, Observation, checked_arrays, seeded_generator
from schotten_env.bots.draws import Keys
from schotten_env.bots.endgame import LOSS, UNKNOWN, WIN, solve_endgames, solve_moves
from schotten_env.engine.actions import NO_ACTION
from schotten_env.engine.cards import CLAN_CARDS
from schotten_env.engine.layout import AT
from schotten_env.errors import SchottenError
from schotten_env.games import Games
from schotten_env.type_aliases import Bytes, Integers
from training.networks.agent import HasPolicy, decide, require_same_game
from training.networks.policy import Policy
from training.search.halving import Trials, search
from training.search.players import Players
from training.search.playouts import play_on
from training.search.worlds import sample_worlds

DEFAULT_WORLDS, MAX_WORLDS = 160, 100_000

_SCHEDULE = ((10, 0.1), (4, 0.3), (2, 1.0))
# The share of the worlds to use, with up to so many cards in the clan deck.
_EFFORTS = ((4, 1.0), (16, 0.3), (28, 0.13), (CLAN_CARDS, 0.05))
_ENDGAME_NODES = 50_000
_ROOM, _ROOM_IN_THE_OPEN = 100, 600  # for `play_open`: at the end of playouts, and once the real decks are empty


class SearchAgent(HasPolicy, CheckedAgent):
    """Its move depends on the observation, the seed and `worlds` alone. Once nothing is hidden it plays exactly."""

    def __init__(self, policy: Policy, worlds: int | None = None, seed: int = 0) -> None:
        self.policy, self.worlds, self._seed = policy, DEFAULT_WORLDS if worlds is None else worlds, _scrambled(seed)
        if not 1 <= self.worlds <= MAX_WORLDS:
            raise SchottenError(f"Search takes from 1 to {MAX_WORLDS:,} worlds, not {worlds}.")

    def search(self, obs: Observation) -> dict[str, Any]:
        """Search each position, and return the values and an improved policy.

        Args:
            obs: The movers' stacked card observations: `observation` `[games, size]`, `action_mask` `[games, actions]`.

        Returns:
            A dict. `actions` `[games]` are those of `act_batch`. `values` `[games, actions]` are the mover's expected
            results, from -1 to 1, and NaN for a move that was not tried. `probabilities` `[games, actions]` are the
            improved policy. A finished game has no values, and probabilities of zero.
        """
        observations, masks = checked_arrays(obs)
        actions = np.asarray(obs["action_mask"]).argmax(1)
        values, probabilities = np.full(masks.shape, np.nan, np.float32), np.zeros(masks.shape, np.float32)
        for game in np.flatnonzero(masks.any(1)):
            trials = self._trials(observations[game], masks[game], self._seed)
            actions[game], tried = trials.actions[0], (game, trials.actions)
            values[tried], probabilities[tried] = trials.values(), trials.probabilities()
            if _solver_applies(observations[game], self._policy.plays_for_points):
                outcomes = solve_moves(observations[game], legal := np.flatnonzero(masks[game]), _ENDGAME_NODES)
                values[game, legal[outcomes != UNKNOWN]] = outcomes[outcomes != UNKNOWN]
        return {"actions": actions, "values": values, "probabilities": probabilities}

    def _decide(self, observations: Bytes, masks: Bytes, keys: Keys) -> Integers:
        seeds = [self._seed] * len(masks) if keys is None else map(_scrambled, keys[:, 0])
        return np.array([trials.actions[0] for trials in map(self._trials, observations, masks, seeds)], np.int64)

    def _trials(self, observation: Bytes, mask: Bytes, seed: int) -> Trials:
        policy, rng = self._policy, np.random.default_rng([seed, zlib.crc32(observation.tobytes())])
        require_same_game(policy, mask[None])
        obs = {"observation": observation, "action_mask": mask}
        sample = functools.partial(sample_worlds, policy, obs, rng, whole_series=policy.plays_for_points, infer=True)
        return look_ahead(Players(policy), observation, mask, sample, self.worlds, policy.plays_for_points)


def look_ahead(
    players: Players,
    observation: Bytes,
    mask: Bytes,
    sample: Callable[[int], Games],
    worlds: int,
    whole_series: bool,
) -> Trials:
    """Search one decision in at most `worlds` worlds. Only a model of the opponent is trusted to make mistakes."""
    solved, outcome, trusting = NO_ACTION, UNKNOWN, players.opponent is not None
    if _solver_applies(observation, whole_series):
        [solved], [outcome] = solve_endgames(observation[None], _ENDGAME_NODES)
    # Against best play all moves of a lost endgame are alike, so there the network's mistakes are worth a try.
    hopes_for_mistakes = outcome == LOSS or (trusting and outcome not in (UNKNOWN, WIN))
    if outcome != UNKNOWN and not hopes_for_mistakes and mask[solved]:  # a caller may have narrowed the mask
        return Trials(np.array([solved]), np.zeros(1), np.full((1, 1), float(outcome)))
    root = decide(players.policy, observation[None], mask[None])
    if outcome != UNKNOWN:  # there is only one world, and the policy only breaks ties
        roll_out = functools.partial(play_on, players, room=_ROOM_IN_THE_OPEN * hopes_for_mistakes)
        return search(root.actions, root.log_probs / 100, sample, roll_out, 1, [(len(root.actions), 1)])
    effort = next(share for deck, share in _EFFORTS if observation[AT.clan_deck_size] <= deck)
    effort *= np.clip(2 - 2 * root.values[0] ** 2, 0.1, 1) * (len(root.actions) > 1)  # a decided game needs less
    roll_out = functools.partial(play_on, players, room=_ROOM * trusting)
    return search(root.actions, root.log_probs, sample, roll_out, max(math.ceil(effort * worlds), 1), _SCHEDULE)


def _solver_applies(observation: Bytes, whole_series: bool) -> bool:
    """It plays for the round, which before the last of a series may cost points."""
    return bool(observation[AT.rounds_left] == 1 or not whole_series)


def _scrambled(seed: int) -> int:
    return int(seeded_generator(seed).integers(2**63))

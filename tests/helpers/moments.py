"""Moments from seeded random games, and ways to compare what environments give."""

import collections
import functools
import itertools
import random
import zlib

import gymnasium
import numpy as np

import schotten_env
from schotten_env import Game, move_text

RULE_COMBINATIONS = [
    {"tactics": tactics, "expert": expert, "rounds": rounds, "scoring": scoring, "first_player": first}
    for tactics, expert, rounds, scoring, first in itertools.product(
        [False, True], [False, True], [1, 3], ["stones", "publisher"], [0, 1, "random"]
    )
]
# Both values of `tactics` and `expert` together, and each value of the other options at least once.
MAIN_RULES = [
    {},
    {"expert": True, "rounds": 2, "scoring": "publisher", "first_player": 1},
    {"tactics": True, "rounds": 2, "first_player": "random"},
    {"tactics": True, "expert": True},
]
TACTIC_PHASES = {"play", "strategist", "banshee", "traitor", "recruiter_draw", "recruiter_return", "draw", "over"}


def rules_id(rules):
    return ",".join(f"{option}={value}" for option, value in rules.items()) or "base"


def moments(rules):
    """Games stopped at many moments, among them every phase that the rules have. Each is a fresh copy."""
    return [game.copy() for game in _moments(tuple(rules.items()))]


@functools.cache
def _moments(options):
    rules, dice, kept, seen = dict(options), random.Random(0), [], collections.Counter()
    phases = TACTIC_PHASES if rules.get("tactics") else {"play", "over"}
    for seed in range(100):
        game = Game(seed, **rules)
        while not game.is_over:
            game.play(dice.choice(game.legal_moves()))
            seen[game.phase] += 1
            if seen[game.phase] % (23 if game.phase in ("play", "draw") else 3) == 1:
                kept.append(game.copy())
        if seed >= 11 and seen.keys() == phases:
            return kept
    raise AssertionError(f"No game reached {phases - seen.keys()}.")


def with_hidden_cards_shuffled(game, viewer, dice):
    """Another game that the viewer cannot tell from this one: other hidden cards, and other deals to come."""
    position = game.to_dict() | {"seed": dice.getrandbits(64)}
    hand = position["hands"][1 - viewer]
    position["hands"][1 - viewer] = []
    for index, key in enumerate(["clan_deck", "tactic_deck"]):
        held = [card for card in hand if (len(card) > 2) == index]
        known = len(position[key]) - position["buried"][viewer][index]
        unseen = held + position[key][:known]
        dice.shuffle(unseen)
        position["hands"][1 - viewer] += unseen[: len(held)]
        position[key][:known] = unseen[len(held) :]
    return Game.from_dict(position)


def pick(mask, turn):
    """A legal action that varies from turn to turn, or 0 if there is none."""
    legal = np.flatnonzero(mask)
    return int(legal[turn * 7919 % len(legal)]) if len(legal) else 0


def picks(masks, turn):
    return np.array([pick(mask, turn + game) for game, mask in enumerate(masks)])


def plain(value):
    """Nested arrays as values that `==` compares exactly, types and shapes included."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple) or getattr(value, "dtype", None) == np.dtype(object):
        return [plain(item) for item in value]
    return (value.dtype.str, value.shape, value.tobytes()) if isinstance(value, np.ndarray) else value


def aec_trace(env, steps=1000):
    """All that an AEC environment gives as it plays on."""
    trace = []
    for turn, agent in enumerate(env.agent_iter(steps)):
        obs, reward, terminated, truncated, info = env.last()
        trace.append(plain([agent, obs, reward, terminated, truncated, info, env.state()]))
        env.step(None if terminated else pick(obs["action_mask"], turn))
    return trace


def gym_trace(env, steps):
    """The same for a one-learner environment, across the ends of games."""
    trace = []
    for turn in range(steps):
        trace.append(plain(env.step(pick(env.unwrapped.action_masks(), turn))))
        if trace[-1][2]:
            trace.append(plain(env.reset()))
    return trace


def stacked(games):
    """The movers' observations as one batch."""
    views = [game.observe(game.to_move) for game in games if not game.is_over]
    return {key: np.stack([view[key] for view in views]) for key in views[0]}


def play_on(thing):
    """A checksum of the next twelve steps of a game or of any environment."""
    if isinstance(thing, Game):
        thing, game = schotten_env.env(**thing.rules.to_dict()), thing
        thing.reset(options={"position": game})
    if hasattr(thing, "agent_iter"):
        trace = aec_trace(thing, 12)
    elif getattr(thing, "view", None) == "text":  # its wording may change
        moves = (move_text(pick(thing.action_masks(), turn)) for turn in range(12))
        trace = [(thing.step(move)[1:4], thing.game.to_dict()) for move in moves]
    elif isinstance(thing, gymnasium.Env):
        trace = [as_released(step) for step in gym_trace(thing, 12)]
    else:
        masks = getattr(thing, "action_masks", lambda: thing.observe()["action_mask"])
        trace = [plain(as_released(thing.step(picks(masks(), turn)))) for turn in range(12)]
    return zlib.crc32(repr(trace).encode())


def as_released(step):
    """Up to 0.2.0, a Gymnasium `info` told only of the games that had ended."""
    *rest, info = step
    ended, kept = info["ending"] > 0, {key: info[key] for key in ("seat", "_seat") if key in info}
    if "_seat" not in info:
        return [*rest, info if "seat" not in info or ended else kept]
    for key in ("winner", "ending", "forfeit") if ended.any() else ():
        kept |= {key: info[key] * ended, f"_{key}": ended}
    return [*rest, kept]

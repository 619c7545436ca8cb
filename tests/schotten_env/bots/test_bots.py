"""Bot names, the agent interface, and the `random` and `ismcts` bots."""

import collections
import itertools

import numpy as np
import pytest
from moments import moments, stacked
from puzzles import play, position
from solved_endgames import forced_wins

from schotten_env import Game, SchottenError, make_bot, move_text, parse_move
from schotten_env.bots.base import CheckedAgent
from schotten_env.bots.ismcts import MAX_ITERATIONS
from schotten_env.engine.state import PHASE_NAMES

BOTS = pytest.mark.parametrize("name", ["random", "ismcts:30"])


def observed(game):
    return game.observe(game.to_move)


def move_of(bot, game):
    return move_text(bot.act(observed(game)))


def test_names():
    assert all(isinstance(make_bot(name), CheckedAgent) for name in ["random", "heuristic", "heuristic-v1", "ismcts"])
    assert make_bot("ismcts:5000").iterations == 5000
    for name in ["champion", "noisy:0.1:champion", "runs/random", "heuristic:2"]:
        with pytest.raises(SchottenError, match="Unknown bot"):
            make_bot(name)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "huristic"}, "Did you mean 'heuristic'"),
        ({"name": None}, "Unknown bot None"),
        ({"name": "random", "tactic": True}, "Did you mean 'tactics'"),
        ({"name": "random", "seed": -1}, "seed"),
        ({"name": "ismcts", "seed": 1.5}, "seed"),
        *(({"name": f"ismcts:{count}"}, "iterations") for count in ["", "0", "-5", "many", MAX_ITERATIONS + 1]),
    ],
)
def test_a_bad_request_says_why(arguments, message):
    with pytest.raises(SchottenError, match=message):
        make_bot(**arguments)


@BOTS
def test_a_bad_observation_says_why(name):
    bot, game = make_bot(name), Game(seed=0)
    for call, obs, message in [
        (bot.act, game.observe(1), "allows no move"),
        (bot.act, observed(game)["observation"], "takes a dict"),
        (bot.act, observed(game) | {"observation": np.zeros(5)}, "not from this game"),
        (bot.act, stacked([game]), "Use act_batch"),
        (bot.act_batch, observed(game), "stacked"),
    ]:
        with pytest.raises(SchottenError, match=message):
            call(obs)


@BOTS
@pytest.mark.parametrize("expert", [False, True])
def test_moves_are_legal_in_every_phase(name, expert):
    bot, phases = make_bot(name), set()
    recruiting = position("RECRUITER R1", "G1", tactic_deck="SPY MUD", expert=expert)
    games = [Game(seed=seed, tactics=True, expert=expert, rounds=2) for seed in range(3)]
    for game in [play(recruiting, "RECRUITER"), *games]:
        while not game.is_over:
            phases.add(game.phase)
            game.play(bot.act(observed(game)))
    assert phases == set(PHASE_NAMES) - {"over"}


@BOTS
def test_a_batch_is_played_as_its_games_one_by_one_and_by_the_seed(name):
    games = [Game(seed=seed) for seed in range(8)]
    actions, one_by_one = make_bot(name, seed=1).act_batch(stacked(games)), make_bot(name, seed=1)
    assert actions.tolist() == [one_by_one.act(observed(game)) for game in games]
    assert actions.tolist() != make_bot(name, seed=2).act_batch(stacked(games)).tolist()


@BOTS
def test_a_move_struck_from_the_mask_is_not_played(name):
    obs = observed(position("R9", stone_3=("R7 R8", ""), owners={1: 0, 2: 0}))
    obs["action_mask"][parse_move("R9@3")] = 0
    assert all(obs["action_mask"][make_bot(name, seed).act(obs)] for seed in range(20))


def test_random_plays_each_move_alike():
    games = [position("R1")] * 1800
    counts = collections.Counter(make_bot("random").act_batch(stacked(games)).tolist())
    assert sorted(counts) == list(range(9))
    assert all(150 < count < 250 for count in counts.values())


def test_ismcts_refuses_the_mask_of_another_position():
    obs = observed(position("R1")) | {"action_mask": observed(position("R2"))["action_mask"]}
    with pytest.raises(SchottenError, match="does not fit"):
        make_bot("ismcts").act(obs)


@pytest.mark.parametrize("tactics", [False, True])
def test_ismcts_beats_random(tactics):
    searcher, other, wins = make_bot("ismcts:300"), make_bot("random"), 0
    for seed, seat in itertools.product(range(8), range(2)):
        game = Game(seed=seed, tactics=tactics)
        while not game.is_over:
            game.play((searcher if game.to_move == seat else other).act(observed(game)))
        wins += game.winner == seat
    assert wins >= 13


@pytest.mark.parametrize("tactics", [False, True])
def test_ismcts_moves_the_same_whatever_it_was_asked_before(tactics):
    bot, games = make_bot("ismcts:100"), [game for game in moments({"tactics": tactics}) if not game.is_over]
    assert [move_of(bot, game) for game in games] == [move_of(bot, game) for game in reversed(games)][::-1]


def test_ismcts_takes_a_win_in_one_with_a_single_iteration():
    game = position("R9 G1 G2 B5 Y7 N3", "P1 P2", stone_3=("R7 R8", ""), owners={1: 0, 2: 0})
    assert {move_of(make_bot("ismcts:1", seed), game) for seed in range(5)} == {"R9@3"}


def test_ismcts_finds_a_ruse_that_wins_just_in_time():
    table = {"stone_3": ("R7 R8", ""), "stone_7": ("", "G7 G8 G9"), "stone_5": ("", "R9")}
    game, bot = position("TRAITOR B1", "P1", owners={1: 0, 2: 0, 8: 1, 9: 1}, **table), make_bot("ismcts")
    for _ in range(2):
        play(game, move_of(bot, game))
    assert game.winner == 0


def test_ismcts_plays_out_forced_wins():
    for solved in forced_wins(5, seed=1):
        assert move_of(make_bot("ismcts:5000"), solved.game) in solved.best_moves

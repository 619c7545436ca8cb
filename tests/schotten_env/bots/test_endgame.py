import itertools
import random

import numpy as np
import pytest
from puzzles import play, position, random_puzzle
from solved_endgames import forced_wins, late_turns, solve, solved_endgames

from schotten_env import Game, move_text
from schotten_env.bots.endgame import UNKNOWN, solve_endgames
from schotten_env.engine.actions import NO_ACTION

AMPLE = 10**7
VARIANTS = pytest.mark.parametrize(("tactics", "expert"), list(itertools.product([False, True], repeat=2)))


def seen(games):
    return np.stack([game.observe(game.to_move)["observation"] for game in games])


def verdict(game, player, node_budget=AMPLE):
    (action,), (outcome,) = solve_endgames(game.observe(player)["observation"][None], node_budget)
    return (None if action == NO_ACTION else move_text(action)), outcome


def outcome_for(game, player):
    return verdict(game, player)[1] if not game.is_over else {player: 1, None: 0}.get(game.winner, -1)


def assert_solved_alike(solved):
    game, mover = solved.game, solved.game.to_move
    move, outcome = verdict(game, mover)
    assert outcome == solved.outcome
    assert move in solved.best_moves
    assert verdict(game, 1 - mover) == (None, -outcome)
    return outcome


def as_the_deck_runs_out(count, **rules):
    dice = random.Random(0)
    firsts = (next(late_turns(dice, **rules), None) for _ in itertools.count())
    return list(itertools.islice(filter(None, firsts), count))


@VARIANTS
def test_small_endgames_come_out_as_by_brute_force(tactics, expert):
    outcomes = set()
    for solved in itertools.islice(solved_endgames(tactics=tactics, expert=expert), 10):
        outcomes.add(assert_solved_alike(solved))
        for move, outcome in solved.outcomes.items():
            assert outcome_for(play(solved.game.copy(), move), solved.game.to_move) == outcome
    assert outcomes >= {1, -1}


@pytest.mark.parametrize("scoring", ["stones", "publisher"])
def test_the_last_round_of_a_series_is_played_for_the_points(scoring):
    for solved in itertools.islice(solved_endgames(rounds=2, scoring=scoring), 10):
        assert_solved_alike(solved)


def test_an_earlier_round_is_played_to_win_that_round():
    game = position("R9", "G1", clan_deck="", stone_3=("R7 R8", ""), owners={1: 0, 2: 0}, rounds=3).to_dict()
    assert verdict(Game.from_dict(game | {"points": [0, 7], "rounds_played": 1}), 0) == ("R9@3", 1)
    assert verdict(Game.from_dict(game | {"points": [0, 7], "rounds_played": 2}), 0)[1] == -1


@pytest.mark.parametrize("tactics", [False, True])
def test_puzzles_that_run_out_of_cards(tactics):
    dice, outcomes = random.Random(0), []
    while len(outcomes) < (20 if tactics else 100):
        game = random_puzzle(dice, tactics=tactics)
        cards = game.to_dict()
        if not cards["clan_deck"] + cards["tactic_deck"] and sum(map(len, cards["hands"])) < 4:
            outcomes += map(assert_solved_alike, filter(None, [solve(game)]))
    assert set(outcomes) == {1, 0, -1}


def test_forced_wins_are_found():
    for solved in forced_wins(5):
        assert assert_solved_alike(solved) == 1
        assert len(solved.best_moves) < len(solved.outcomes)


@VARIANTS
def test_a_full_size_endgame_is_worth_its_best_move_all_the_way_down(tactics, expert):
    for game in as_the_deck_runs_out(8, tactics=tactics, expert=expert):
        promised = outcome_for(game, 0)
        while not game.is_over:
            mover = game.to_move
            move, outcome = verdict(game, mover)
            assert outcome == max(outcome_for(play(game.copy(), other), mover) for other in game.legal_moves())
            game.play(move)
        assert outcome_for(game, 0) == promised


def test_a_recruiter_that_emptied_the_decks_keeps_the_winning_card_from_the_opponent():
    owners = {1: 0, 2: 0, 5: 1, 7: 1, 9: 1}
    game = play(position("RECRUITER G1", clan_deck="R9", stone_3=("R7 R8", ""), owners=owners), "RECRUITER")
    assert verdict(game, 0) == ("return R9", 1)  # returned first, it is drawn straight back


def test_nothing_is_said_while_a_deck_has_cards_or_after_the_end():
    finished = play(position(clan_deck=""), "pass", "pass")
    for game in [Game(seed=0), position("R1", clan_deck="", tactic_deck="SPY"), finished]:
        assert verdict(game, 0) == (None, UNKNOWN)


def test_a_small_budget_gives_the_same_outcome_or_none():
    observations = seen(as_the_deck_runs_out(40))
    _, exact = solve_endgames(observations, AMPLE)
    actions, outcomes = solve_endgames(observations, 500)
    known = outcomes != UNKNOWN
    assert 0 < known.sum() < len(known)
    assert (outcomes[known] == exact[known]).all()
    assert ((actions == NO_ACTION) == ~known).all()
    assert (solve_endgames(observations, 0)[1] == UNKNOWN).all()


def test_an_answer_does_not_depend_on_the_rest_of_the_batch():
    observations = seen(as_the_deck_runs_out(20))
    actions, outcomes = solve_endgames(observations, 2000)
    backward_actions, backward_outcomes = solve_endgames(observations[::-1], 2000)
    assert (actions.dtype, outcomes.dtype) == (np.int64, np.int8)
    assert (actions == backward_actions[::-1]).all()
    assert (outcomes == backward_outcomes[::-1]).all()

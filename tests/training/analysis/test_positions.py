"""Advice on a position."""

import json
import random

import pytest
from folders import DATA
from moments import MAIN_RULES, moments, rules_id, with_hidden_cards_shuffled
from puzzles import as_seen_by, position
from sample_agents import write_checkpoint
from solved_endgames import forced_wins

from schotten_env import Game, SchottenError, make_bot
from training import analyse, load_agent


def one_of_each_phase(rules):
    """And an early turn, since the last of a phase is near the end."""
    return [Game(5, **rules), *{game.phase: game for game in moments(rules) if not game.is_over}.values()]


@pytest.mark.parametrize("rules", MAIN_RULES, ids=rules_id)
def test_advice_is_legal_moves_best_first_whatever_the_hidden_cards_are(rules):
    for game in one_of_each_phase(rules):
        before, advice = game.to_dict(), analyse(game, effort=0.1)
        chances = [each["chance"] for each in advice["moves"]]
        assert {each["move"] for each in advice["moves"]} <= set(game.legal_moves())
        assert chances == sorted(chances, reverse=True)
        assert 0 <= chances[-1] <= chances[0] == advice["chance"] <= 1
        assert all(0 <= each["mine"] + each["theirs"] <= 1.0001 for each in advice["stones"])
        assert analyse(with_hidden_cards_shuffled(game, game.to_move, random.Random(1)), effort=0.1) == advice
        assert analyse(as_seen_by(game, game.to_move), effort=0.1) == json.loads(json.dumps(advice))
        assert game.to_dict() == before


def test_the_seed_decides_the_worlds_and_effort_narrows_the_error():
    def mean_error(advice):
        return sum(each["error"] for each in advice["moves"]) / len(advice["moves"])

    game = Game(3)
    for turn in range(8):  # on an empty table the best moves are mirror images, which differ by nothing
        game.play(game.legal_actions()[turn])
    quick = analyse(game, seed=1, effort=0.1)
    assert analyse(game, seed=2, effort=0.1)["moves"] != quick["moves"]
    assert mean_error(analyse(game, seed=1, effort=4)) < mean_error(quick) / 2


def test_a_winning_move_is_found_and_claimed_stones_are_certain():
    sides = {"stone_1": ("G7 G8 G9", ""), "stone_2": ("B7 B8 B9", ""), "stone_9": ("", "Y7 Y8 Y9")}
    game = position("R9 N1 P2 G1 B3 Y4", "N2 N3 N5 P4 P6 G3", stone_3=("R7 R8", ""), owners={1: 0, 2: 0, 9: 1}, **sides)
    advice = analyse(game)
    assert (advice["chance"], advice["exact"]) == (1, False)
    assert {"move": "R9@3", "chance": 1, "error": 0} in advice["moves"]
    assert [advice["stones"][stone]["mine"] for stone in (0, 1, 2, 8)] == [1, 1, 1, 0]
    assert advice["stones"][8] == {"stone": 9, "mine": 0, "theirs": 1}


@pytest.mark.parametrize("rules", [{}, {"expert": True}, {"tactics": True}], ids=rules_id)
def test_with_nothing_hidden_every_move_has_the_result_that_brute_force_gives(rules):
    for solved in forced_wins(4, seed=2, **rules):
        advice = analyse(solved.game)
        assert advice["exact"]
        assert {each["move"]: 2 * each["chance"] - 1 for each in advice["moves"]} == solved.outcomes


def test_a_network_that_never_saw_a_series_judges_the_round():
    alone, series = (analyse(Game(3, rounds=rounds), "champion-v1", effort=0.1) for rounds in (1, 3))
    assert (alone["horizon"], series["horizon"]) == ("game", "round")


def test_any_checkpoint_can_judge(tmp_path):
    path = write_checkpoint(tmp_path / "mlp.safetensors", custom="training.networks.mlp:MLP")
    advice = analyse(Game(3), path, effort=0.1)
    assert advice["moves"] == analyse(Game(3), load_agent(path), effort=0.1)["moves"]
    assert advice["moves"] != analyse(Game(3), effort=0.1)["moves"]


def test_a_file_from_a_real_table():
    advice = analyse(DATA / "position-unknown-v1.json")
    assert advice["stones"][2]["mine"] > 0.9  # R7 R8, with R9 in hand


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"agent": "heuristic"}, "has no network to judge with"),
        ({"agent": "nash"}, "has no network to judge with"),
        ({"agent": make_bot("random")}, "has no network to judge with"),
        ({"effort": 0}, "effort must be a number from 0.1 to 100"),
        ({"effort": float("nan")}, "effort must be"),
        ({"include": "pass"}, "Illegal move pass"),
        ({"seed": -1}, "seed must be"),
        ({"record_or_game": 7}, "analyse takes a Game"),
        ({"record_or_game": []}, "analyse takes a Game"),
        ({"plot": "advice.doc"}, r"\.png"),
    ],
)
def test_what_cannot_be_analysed(arguments, cause):
    with pytest.raises(SchottenError, match=cause):
        analyse(**{"record_or_game": Game(3)} | arguments)


def test_a_judge_must_know_the_cards_of_the_game():
    with pytest.raises(SchottenError, match="cannot judge a game with tactics=True"):
        analyse(Game(3, tactics=True), load_agent("champion"))

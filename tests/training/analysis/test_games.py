"""Reviews of one game, and summaries of many."""

import dataclasses
import random

import pytest
from moments import rules_id, with_hidden_cards_shuffled
from recorded_games import random_record
from solved_endgames import forced_wins

from schotten_env import SchottenError
from schotten_env.records import Record, read_records
from training import analyse, evaluate
from training.analysis.results import mark_for


def one_move(game, move):
    return dataclasses.replace(Record.starting_at(game, ("Ada", "Bo")), moves=[move])


@pytest.mark.parametrize("rules", [{}, {"tactics": True, "expert": True, "rounds": 2}], ids=rules_id)
def test_a_review_has_every_decision_and_each_players_totals(rules):
    record = random_record(1, **rules)
    review = analyse(record, effort=0.1)
    assert (review["finished"], review["winner"]) == (True, record.game().winner)
    assert [(each["number"], each["move"]) for each in review["decisions"]] == list(enumerate(record.moves, 1))
    game = record.game(0)
    for each in review["decisions"]:
        assert (each["player"], each["best"] in game.legal_moves()) == (game.to_move, True)
        assert 0 <= each["loss"] <= each["chance"] <= 1
        assert each["loss"] == 0 or each["best"] != each["move"]
        game.play(each["move"])
    for number, player in enumerate(review["players"]):
        own = [each for each in review["decisions"] if each["player"] == number]
        assert player["name"] == record.players[number]
        assert player["mean_loss"] == pytest.approx(sum(each["loss"] for each in own) / len(own), abs=1e-5)
        assert player["marks"]["blunder"] == sum(each["mark"] == "blunder" for each in own)


def test_a_move_is_judged_the_same_whatever_was_hidden_or_came_after():
    record = random_record(2, tactics=True)
    decisions = analyse(record, effort=0.1)["decisions"]
    for made in range(0, len(record.moves), 9):
        game = record.game(made)
        twin = with_hidden_cards_shuffled(game, game.to_move, random.Random(made))
        assert analyse(one_move(twin, record.moves[made]), effort=0.1)["decisions"] == [decisions[made] | {"number": 1}]


@pytest.mark.parametrize("rules", [{}, {"expert": True}, {"tactics": True}], ids=rules_id)
def test_in_a_solved_endgame_just_the_moves_that_throw_away_the_win_are_marked(rules):
    for solved in forced_wins(3, seed=3, **rules):
        for move, outcome in solved.outcomes.items():
            (decision,) = analyse(one_move(solved.game, move))["decisions"]
            assert (decision["exact"], decision["mark"]) == (True, None if outcome == 1 else "blunder")
            assert decision["best"] in solved.best_moves


@pytest.mark.parametrize(
    ("loss", "error", "mark"),
    [(0.039, 0, None), (0.04, 0.01, "inaccuracy"), (0.08, 0.02, "mistake"), (0.16, 0, "blunder"), (0.2, 0.07, None)],
)
def test_a_mark_needs_a_loss_that_is_large_and_clear_of_the_noise(loss, error, mark):
    assert mark_for(loss, error) == mark


def test_a_record_with_no_moves_has_no_losses():
    review = analyse(dataclasses.replace(random_record(), moves=[]))
    assert (review["decisions"], review["players"][0]["mean_loss"], review["finished"]) == ([], None, False)


def test_a_record_with_an_illegal_move_is_refused():
    record = random_record()
    with pytest.raises(SchottenError, match="Illegal move"):
        analyse(dataclasses.replace(record, moves=record.moves[:1] * 3), effort=0.1)


@pytest.fixture(scope="module")
def match(tmp_path_factory):
    path = tmp_path_factory.mktemp("match") / "games.jsonl"
    evaluate("champion-v1", ["random"], games=4, record=path)
    return path


def test_a_summary_follows_each_name_through_both_seats(match):
    champion, novice = analyse(match, effort=0.1, workers=1)["players"]
    assert (champion["name"], novice["name"], novice["games"]) == ("champion-v1", "random", 4)
    assert novice["mean_loss"] > 2 * champion["mean_loss"]
    assert novice["ci95"][0] <= novice["mean_loss"] <= novice["ci95"][1]
    assert sum(phase["decisions"] for phase in novice["phases"].values()) == novice["decisions"]
    records, worst = list(read_records(match)), novice["worst"]
    assert len(worst) > 1
    assert worst == sorted(worst, key=lambda each: -each["loss"])
    for each in worst:
        record = records[each["game"] - 1]
        assert (record.players[each["player"]], record.moves[each["number"] - 1]) == ("random", each["move"])


def test_a_deal_that_is_played_twice_does_not_narrow_the_interval():
    records = [random_record(seed).up_to(6) for seed in range(3)]
    once, twice = (analyse(records * times, effort=0.1)["players"][0] for times in (1, 2))
    assert twice["ci95"] == pytest.approx(once["ci95"], abs=1e-4)


def test_processes_give_the_same_summary():
    records = [random_record(seed).up_to(6) for seed in range(3)]
    assert analyse(records, effort=0.1, workers=2) == analyse(records, effort=0.1, workers=1)

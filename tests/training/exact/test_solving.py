"""`solve`, and the agent `nash`."""

import json
import pickle
import types

import gymnasium as gym
import numpy as np
import pytest
from endings import ENDINGS, NEEDS_MEMORY, best_response_value, ending, every_deal
from sample_agents import schotten

from schotten_env import BatchEnv, Game, SchottenError
from training import evaluate, load_agent, nash_conv, solve
from training.exact import sequence_form


@pytest.mark.parametrize(("start", "value", "states"), [("small", -0.002116, 6990), ("medium", 0.1, 38033)])
def test_the_shipped_starts_have_their_known_values(start, value, states):
    solution = solve(start)
    assert solution.value == pytest.approx(value, abs=1e-5)
    assert solution.nash_conv <= 1e-5
    assert solution.information_states == states
    assert nash_conv("nash", start) == pytest.approx(solution.nash_conv, abs=1e-9)


@pytest.mark.parametrize("name", ENDINGS)
def test_no_search_of_every_deal_beats_the_solution(name):
    solution, deals = solve(ENDINGS[name]), every_deal(ENDINGS[name])
    first, second = (best_response_value(deals, seat, solution.agent().probabilities) for seat in range(2))
    assert (first, -second) == pytest.approx((solution.value, solution.value), abs=2e-5)


def test_a_tighter_tolerance_takes_more_iterations_and_is_met():
    rough, fine = solve("small", 1e-2), solve("small", 1e-8)
    assert fine.nash_conv <= 1e-8 < rough.nash_conv <= 1e-2
    assert rough.iterations < fine.iterations


@pytest.mark.parametrize("tolerance", [0, -1, float("nan"), "small", None])
def test_a_tolerance_that_cannot_be_met_is_refused(tolerance):
    with pytest.raises(SchottenError, match="tolerance must be a number from"):
        solve("small", tolerance)


@pytest.mark.parametrize(
    ("start", "rules", "words"),
    [
        (None, {}, "whole game is far too large"),
        (
            {"hands": [["?"] * 6] * 2, "stones": [{"sides": [[], []]}] * 9, "to_move": 0},
            {},
            r"about \de\+\d+ histories",
        ),
        ("small", {"rounds": 2}, "only in its last round"),
        ("small", {"tactics": True}, "too large for an exact answer: it has about"),
    ],
)
def test_what_has_no_exact_answer_is_refused_with_the_reason(start, rules, words):
    with pytest.raises(SchottenError, match=words):
        solve(start, **rules)
    with pytest.raises(SchottenError, match=words):
        load_agent("nash", start=start, **rules)


def test_a_start_is_refused_if_memory_is_short_or_its_size_was_underestimated(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: types.SimpleNamespace(total=1e6))
    with pytest.raises(SchottenError, match=r"about 1\d0,000 histories, and the limit in this machine's memory"):
        solve("medium", expert=False, first_player=1)
    monkeypatch.setattr(sequence_form, "estimate_histories", lambda root: 10)
    with pytest.raises(SchottenError, match="it has more than"):
        solve("medium", expert=False, first_player=1)


def test_nash_draws_its_moves_from_its_probabilities():
    agent, obs = load_agent("nash", start="small"), BatchEnv(200, seed=0, start="small").reset()
    chances = agent.probabilities(obs)
    row = chances.max(axis=1).argmin()
    moves = agent.act_batch({key: rows[[row] * 4000] for key, rows in obs.items()})
    assert chances[row].max() < 0.9
    assert np.bincount(moves, minlength=chances.shape[1]) / 4000 == pytest.approx(chances[row], abs=0.03)


def test_nash_scores_in_play_no_less_than_a_solution_must():
    itself, random = evaluate("nash", ["nash", "random"], 2000, start="small")
    assert itself["ci95"][0] < 0.5 < itself["ci95"][1]
    assert random["ci95"][0] > 0.5


def test_a_solutions_agent_brings_its_start():
    assert nash_conv(solve("small").agent()) < 1e-5


def test_nash_refuses_a_position_that_it_has_not_solved():
    with pytest.raises(SchottenError, match="has solved the start 'small-v1', and this position does not arise"):
        load_agent("nash", start="small").act(Game(0, start="medium").observe(0))


def test_there_is_no_nash_where_the_solution_needs_more_than_the_observation():
    assert solve(NEEDS_MEMORY).nash_conv <= 1e-5
    with pytest.raises(SchottenError, match="depends on moves that an observation does not show"):
        load_agent("nash", start=NEEDS_MEMORY)


def test_nash_as_an_opponent_follows_the_seed_and_pickles():
    def replies(env):
        return [env.reset(seed=seed)[0]["observation"].tobytes() for seed in range(30)]

    env = gym.make("schotten_env:SchottenTotten-v0", opponent="nash", start="small", seat=1)
    assert replies(env) == replies(env) == replies(pickle.loads(pickle.dumps(env)))


def test_the_solve_command_prints_the_value(capsys):
    assert "is -0.00212, a score of 49.894%" in schotten(capsys, "solve", "small")[1]
    found = json.loads(schotten(capsys, "solve", "medium", "--json", "--tolerance", "1e-4")[1])
    assert (found["value"], found["information_states"]) == (pytest.approx(0.1, abs=1e-4), 38033)
    assert found["nash_conv"] <= 1e-4


WHOLE = Game(0, start="small").to_dict()
MY_HAND = {key: WHOLE[key] for key in ("stones", "discard", "to_move")} | {"hands": [WHOLE["hands"][0], ["?", "?"]]}


@pytest.mark.parametrize("start", [MY_HAND, WHOLE], ids=["a real table", "a saved game"])
def test_a_start_that_names_a_hidden_card_is_solved_only_face_up(start, tmp_path, capsys):
    (file := tmp_path / "start.json").write_text(json.dumps(start), "utf-8")
    for command in (["solve"], ["nash-conv", "heuristic", "--start"], ["play", "nash", "--start"]):
        status, _, error = schotten(capsys, *command, file)
        assert status == 2
        assert all(words in error for words in ("names hidden cards", "schotten analyse", "--face-up"))
    for command in (["solve"], ["nash-conv", "heuristic", "--start"]):
        assert "named cards face up" in schotten(capsys, *command, file, "--face-up")[1]
        assert json.loads(schotten(capsys, *command, file, "--face-up", "--json")[1])["face_up"]
    assert solve(start, face_up=True).face_up
    assert nash_conv("nash:face-up", start, face_up=True) < 1e-5
    with pytest.raises(SchottenError, match="names hidden cards"):  # though its tree is now kept
        nash_conv("heuristic", start)


def test_hands_that_both_players_can_work_out_are_not_hidden():
    game = Game(0, start=ending(1, clan_cards=4))
    assert not game.to_dict()["clan_deck"]
    assert not solve(game).face_up
    assert not solve("small", face_up=True).face_up

"""What an illegal answer costs."""

import itertools
import json
import re

import numpy as np
import pytest
from sample_agents import Passer, first_offered, forgetful_reader, schotten

from schotten_env import FeatureAgent, IllegalMove, SchottenError, TextAgent, parse_move, read_records
from training import analyse, evaluate, tournament, write_dataset

READER = "py:sample_agents:forgetful_reader"


class Forgetful:
    """Plays its first legal move, but answers otherwise once it can play the red 9."""

    def __init__(self, answer):
        self.answer = answer

    def act(self, obs):
        return self.answer() if obs["action_mask"][72:81].any() else int(obs["action_mask"].argmax())


class ForgetfulWithMemory(Forgetful):
    def reset(self):
        pass


def slips(record, player):
    game, count = record.game(0), 0
    for move in [*record.moves, None]:
        count += game.to_move == player and any(each.startswith("R9@") for each in game.legal_moves())
        if move:
            game.play(move)
    return count


AGENTS = {
    "a large number": Forgetful(lambda: 10**6),
    "an error": Forgetful(lambda: parse_move("nothing")),
    "a memory": ForgetfulWithMemory(lambda: parse_move("nothing")),
    "text": forgetful_reader(0),
    "named text": READER,
    "noisy text": f"noisy:0.3:{READER}",
}


@pytest.mark.parametrize("kind", AGENTS)
@pytest.mark.parametrize("illegal", ["forfeit", "random"])
def test_each_illegal_answer_is_counted_and_costs_only_its_own_game(tmp_path, kind, illegal):
    [result] = evaluate({"it": AGENTS[kind]}, "random", 20, illegal=illegal, record=tmp_path / "games")
    records = list(read_records(tmp_path / "games"))
    counts = [slips(record, record.players.index("it")) for record in records]
    assert 0 < np.count_nonzero(counts) < 20
    assert (result["illegal_moves"], result["illegal_moves_by"]) == (sum(counts), {"agent": sum(counts), "opponent": 0})
    assert all(record.game().is_over for record in records)
    assert [len(record.replaced) + (record.forfeit is not None) for record in records] == counts
    for record in records:
        for made in [number - 1 for number in record.replaced] + [len(record.moves)] * (record.forfeit is not None):
            assert record.players[(game := record.game(made)).to_move] == "it"
            assert any(move.startswith("R9@") for move in game.legal_moves())
    assert result["losses_by"].get("forfeit") == (sum(counts) if illegal == "forfeit" else None)
    assert sum(result["losses_by"].values()) == result["losses"]


@pytest.mark.parametrize("kind", AGENTS)
def test_by_default_it_stops_the_match_and_the_record_ends_with_that_game(tmp_path, kind):
    with pytest.raises(IllegalMove, match=r"(?s)Agent 'it' .* at move \d+ of the game .*--illegal"):
        evaluate({"it": AGENTS[kind]}, "random", 20, record=tmp_path / "games")
    *_, last = read_records(tmp_path / "games")
    assert any(move.startswith("R9@") for move in last.game().legal_moves())


def test_no_game_is_asked_about_twice():
    prompts = []
    agent = TextAgent(lambda prompt: prompts.append(prompt) or "?", retries=0)
    [result] = evaluate(agent, "random", 30, illegal="forfeit")
    assert len(prompts) == len(set(prompts)) == result["illegal_moves"] == result["losses"] == 30


def test_a_feature_agents_illegal_number_counts_too():
    agent = FeatureAgent(lambda obs: np.where(np.arange(len(obs["action_mask"])), obs["action_mask"].argmax(1), -5))
    [result] = evaluate("random", agent, 2, illegal="forfeit")
    assert result["illegal_moves_by"] == {"agent": 0, "opponent": 2}
    assert result["wins_by"]["forfeit"] == 2


def test_random_moves_follow_the_seed_whatever_the_workers():
    [one], [two] = (evaluate(READER, "random", 66, illegal="random", workers=workers) for workers in (1, 2))
    assert one | {"cpu_ms_per_move": 0} == two | {"cpu_ms_per_move": 0}


def test_a_text_agent_brings_its_rules_and_a_bad_choice_is_refused():
    assert tournament([TextAgent(first_offered, tactics=True), "random"], 2)["rules"]["tactics"]
    with pytest.raises(SchottenError, match="'illegal' must be one of"):
        evaluate("random", illegal="ignore")


@pytest.mark.parametrize("command", [["eval", "random", "--vs"], ["tournament", "random"]])
def test_the_commands_tell_the_first_and_the_count(capsys, command):
    arguments = *command, f"reader={READER}", "--games", 10, "--illegal", "forfeit"
    [result] = json.loads(schotten(capsys, *arguments, "--json")[1])["results"]
    status, out, error = schotten(capsys, *arguments)
    assert not status
    side, illegal = "agent" if result["agent"] == "reader" else "opponent", result["illegal_moves"]
    assert re.search(rf"Illegal or late\W+reader +{result['moves_by'][side]} +{2 * illegal} +{illegal}\b", out)
    assert error.count("'Pardon?'") == 1


def test_moves_and_retries_are_counted_for_each_side(tmp_path):
    agent = TextAgent(lambda prompt: first_offered(prompt) if "refused" in prompt else "")
    [result] = evaluate("random", {"it": agent}, 6, record=tmp_path / "games")
    records = list(read_records(tmp_path / "games"))
    own = sum(len(record.moves[record.players.index("it") :: 2]) for record in records)
    assert result["moves_by"] == {"agent": sum(len(record.moves) for record in records) - own, "opponent": own}
    assert (result["retries_by"], result["illegal_moves"]) == ({"agent": 0, "opponent": own}, 0)


@pytest.mark.slow
def test_always_the_first_move_listed_is_no_better_than_random():
    [result] = evaluate(TextAgent(first_offered, concurrency=1), "random", 2000, workers=1)
    assert result["ci95"][0] < 0.5 < result["ci95"][1]


@pytest.mark.parametrize("view", ["cards", "features"])
@pytest.mark.parametrize(
    ("agent", "illegal"),
    [("heuristic", "raise"), *itertools.product([AGENTS["a large number"], Passer()], ["forfeit", "random"])],
)
def test_a_score_in_a_match_is_the_score_in_its_dataset(tmp_path, agent, illegal, view):
    [result] = evaluate({"it": agent}, "random", 40, illegal=illegal, record=tmp_path / "games")
    records, counts = (
        list(read_records(tmp_path / "games")),
        write_dataset(tmp_path / "games", tmp_path / "a.npz", view),
    )
    with np.load(tmp_path / "a.npz") as file:
        data = dict(file)
    is_own = data["player"] == np.array([record.players.index("it") for record in records])[data["game"]]
    results = dict(zip(data["game"].tolist(), np.where(is_own, 1, -1) * data["result"], strict=True))
    assert counts["games"] == len(results) == 40
    assert (1 + np.mean([*results.values()])) / 2 == pytest.approx(result["score"])
    assert data["action_mask"][np.arange(counts["rows"]), data["action"]].all()
    if illegal == "random":
        assert is_own.sum() == result["moves_by"]["agent"] - result["illegal_moves"]


@pytest.mark.parametrize(("illegal", "key"), [("forfeit", "forfeits"), ("random", "replaced")])
def test_the_analysis_counts_illegal_answers_and_judges_only_an_agents_own_moves(tmp_path, capsys, illegal, key):
    [result] = evaluate({"it": forgetful_reader(0)}, "random", 2, illegal=illegal, record=tmp_path / "games")
    [it] = [each for each in analyse(tmp_path / "games", effort=0.1)["players"] if each["name"] == "it"]
    assert it[key] == it["forfeits"] + it["replaced"] == result["illegal_moves"] > 0
    assert it["decisions"] == result["moves_by"]["agent"] - result["illegal_moves"]
    assert "Games forfeited" in schotten(capsys, "analyse", tmp_path / "games", "--effort", 0.1)[1]

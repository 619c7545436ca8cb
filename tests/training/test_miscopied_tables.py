"""The command line, Python and the page make the same checks of a table, and say the same."""

import io
import json
from pathlib import Path

import pytest
from folders import DATA
from sample_agents import schotten
from web_client import Client

from schotten_env import Game, SchottenError
from schotten_env.records import Record, write_records
from training import analyse

TABLE = json.loads((DATA / "position-unknown-v1.json").read_text("utf-8"))
MUDDY = TABLE | {"stones": [{"sides": [[], []], "modes": ["MUD"]}, *TABLE["stones"][1:]]}
ONE_MARK = TABLE | {"hands": [TABLE["hands"][0], ["?"]]}
PUZZLE = TABLE | {"stones": [{"sides": [[], []], "owner": 1}, *TABLE["stones"][1:]]}


@pytest.fixture
def client(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO())
    return Client(tmp_path / "games")


@pytest.mark.filterwarnings("ignore:table.json")
@pytest.mark.parametrize("written", [MUDDY, ONE_MARK])
def test_a_table_that_leaves_a_guess_gets_no_advice_and_no_game(client, capsys, written):
    Path("table.json").write_text(json.dumps(written))
    checked = client.post("positions/check", position=written)
    [(words, stops)] = [(slip["words"], slip["stops"]) for slip in checked["slips"]]
    assert stops
    assert words in client.refusal("positions/advice", position=written)[1]
    assert words in client.refusal("games", opponent="easy", position=written)[1]
    for command in (["analyse"], ["play", "random", "--from"]):
        status, out, error = schotten(capsys, *command, "table.json")
        assert (status, out, error.startswith(f"Error: table.json: {words} ")) == (2, "", True)
    for given in (written, "table.json", Game.load("table.json")):
        with pytest.raises(SchottenError) as refusal:
            analyse(given)
        assert words in str(refusal.value)


@pytest.mark.filterwarnings("always")
def test_a_puzzle_is_advised_on_played_and_replayed_with_the_same_remark(client, capsys):
    Path("table.json").write_text(json.dumps(PUZZLE))
    checked = client.post("positions/check", position=PUZZLE)
    [(words, stops)] = [(slip["words"], slip["stops"]) for slip in checked["slips"]]
    assert not stops
    for command in ("analyse table.json --effort 0.1", "play random --from table.json", "replay game-1.jsonl"):
        status, _, err = schotten(capsys, *command.split())
        assert (status, err.count(words)) == (0, 1)


def test_a_game_that_was_played_from_a_miscopied_table_still_opens(client):
    with pytest.warns(UserWarning, match="should add up"):
        start = Record.starting_at(Game.from_dict(MUDDY), ("You", "random"))
    start.moves.append("JOKER@3")
    write_records("old.jsonl", [start])
    with pytest.warns(UserWarning, match="should add up"):
        assert len(analyse("old.jsonl", effort=0.1)["decisions"]) == 1

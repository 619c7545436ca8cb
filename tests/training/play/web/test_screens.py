"""The API of the screens for reviewing, watching and setting up."""

import dataclasses
import json
import os
from urllib.parse import quote

import numpy as np
import pytest
from folders import DATA
from moments import stacked
from puzzles import position
from recorded_games import random_record

from schotten_env import Game, parse_move
from schotten_env.records import Record, read_records, record_line
from training import analyse, load_agent

RECORDS, TABLE = DATA / "records-v1.jsonl", DATA / "position-unknown-v1.json"


def test_an_upload_is_saved_and_can_be_fetched_again(client):
    uploaded = client.upload("files", RECORDS.read_text("utf-8").encode("utf-16"), "../../elsewhere.jsonl").json()
    assert uploaded == {"key": "elsewhere", "games": 2}
    assert list(read_records(client.folder / "elsewhere.jsonl")) == list(read_records(RECORDS))
    assert client.get("files/elsewhere/2/record") == json.loads(RECORDS.read_text("utf-8").splitlines()[1])


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        ("files", RECORDS.read_bytes()[:200], "mine.txt, line 1: not valid JSON"),
        ("files", b"\x89PNG\0", "mine.txt is neither a record of games nor a position"),
        ("files", b"rules:\n  scoring: stones\n", "mine.txt is neither a record of games nor a position"),
        ("positions/load", b'{"scoring": "stones"}', "mine.txt is neither a record of games nor a position"),
        ("files", b'{"step": 1}\n{"step": 2}', "mine.txt is neither a record of games nor a position"),
        ("files", b"a log\n" * 400_000, "mine.txt is neither a record of games nor a position"),
        ("positions/load", b"// mine\n" + TABLE.read_bytes(), "mine.txt, line 1: not valid JSON"),
        ("files", TABLE.read_bytes(), "mine.txt is a position"),
        ("positions/load", RECORDS.read_bytes(), "mine.txt is a record"),
        ("positions/load", TABLE.read_bytes().replace(b"G4", b"R7"), "mine.txt: R7 is in"),
    ],
    ids=range(10),
)
def test_a_bad_file_gets_the_readers_message_and_is_not_kept(client, path, content, message):
    assert client.upload(path, content).json()["detail"].startswith(message)
    assert client.get("files") == []


def test_a_broken_file_in_the_folder_is_listed_with_its_fault(client):
    (client.folder / "metrics.jsonl").write_text('{"step": 1}')
    assert "not a game record" in client.get("files")[0]["problem"]


def test_many_games_come_in_pages(client):
    client.save("many", *[random_record().up_to(moves % 7) for moves in range(53)])
    last = client.get("files/many", page=2)
    assert (last["pages"], [(each["number"], each["moves"]) for each in last["games"]]) == (
        2,
        [(51, 1), (52, 2), (53, 3)],
    )


def test_a_review_comes_in_parts_and_ends_as_the_analysis(client, monkeypatch):
    monkeypatch.setattr("training.play.web.reviews._SLICE_SECONDS", -1)
    record = random_record().up_to(3)
    client.save("game", record)
    parts = [client.post("files/game/1/analysis") for _ in range(4)]
    assert [(len(part["decisions"]), part["done"]) for part in parts] == [(1, False), (2, False), (3, False), (3, True)]
    for shown, decision in zip(parts[-1]["decisions"], analyse(record)["decisions"], strict=True):
        assert {key: shown[key] for key in decision} | {"move": shown["move"]["text"]} == decision
        assert client.get(f"files/game/1/turns/{decision['number']}").items() >= shown.items()


def test_a_replay_shows_the_other_hand_only_when_asked(client):
    client.save("game", random_record(5))
    hands = Game(5).to_dict()["hands"]
    assert client.get("files/game/1", seat=1)["frames"][0]["scene"]["hands"] == [["clan"] * 6, hands[1]]
    assert client.get("files/game/1", reveal=True)["frames"][0]["scene"]["hands"] == hands


def test_watching_shows_the_networks_own_policy_and_value_and_a_guess_that_adds_up_to_a_hand(client):
    key = client.post("matches", agents=["hard", "medium"])["key"]
    view, game = client.get(f"matches/{key}"), client.record(key).game()
    probabilities, values = load_agent("champion").assess(stacked([game]))
    insight = view["insight"]
    assert [each["text"] for each in insight["policy"]] == game.legal_moves()
    assert np.allclose([each["share"] - probabilities[0, parse_move(each["text"])] for each in insight["policy"]], 0)
    assert insight["chance"] == pytest.approx((values[0] + 1) / 2)
    assert sum(insight["guess"].values()) == pytest.approx(6)
    assert not insight["guess"].keys() & game.to_dict()["hands"][0]
    after = client.post(f"matches/{key}/step", version=view["version"])
    assert (after["insight"], client.record(key).moves) == (None, [after["log"][0]["text"]])


@pytest.mark.parametrize("file", [TABLE, DATA / "position-v1.json"], ids=lambda path: path.name)
def test_a_position_that_is_loaded_and_saved_is_the_same_position(client, file):
    loaded = client.upload("positions/load", file.read_bytes().lower()).json()
    saved = json.loads(client.post("positions/check", position=loaded["position"])["file"])
    assert Game.from_dict(saved).to_dict() == Game.load(file).to_dict()
    assert saved["hands"] == json.loads(file.read_text("utf-8"))["hands"]


def test_a_real_table_gets_advice_and_a_fresh_deal_each_time_it_is_played(client):
    table = json.loads(TABLE.read_text("utf-8"))
    assert client.post("positions/advice", position=table)["chance"] == analyse(TABLE)["chance"]
    first, second = (client.record(client.post("games", opponent="easy", position=table)["key"]) for _ in range(2))
    assert first.position["stones"] == second.position["stones"]
    assert first.position["clan_deck"] != second.position["clan_deck"]
    assert "unknown" in client.refusal("positions/advice", position=table | {"to_move": 1})[1]
    assert "again in" in client.post("positions/check", position=table | {"discard": ["R9"]})["problem"]


def test_good_games_open_beside_a_broken_line_and_every_player_is_listed(client):
    lines = [record_line(random_record(seed, ("ours", name))) for seed, name in enumerate(["a", "b", "a"])]
    assert client.upload("files", "".join([lines[0][:-9] + "\n", *lines, lines[0][:50]])).json()["games"] == 5
    listed = client.get("files/mine")["games"]
    assert [each.get("names") for each in listed] == [None, ["ours", "a"], ["ours", "b"], ["ours", "a"], None]
    assert "mine.jsonl, line 5: not valid JSON" in listed[4]["problem"]
    assert client.get("files")[0]["players"] == ["ours", "a", "b"]
    assert client.get("files/mine/3")["is_over"]


@pytest.mark.parametrize("is_uploaded", [False, True])
def test_a_bad_byte_costs_only_its_own_game_and_a_tail_of_nuls_none(client, is_uploaded):
    lines = [record_line(random_record(seed).up_to(2)).encode() for seed in range(3)]
    data = lines[0].replace(b"Ada", b"Ad\xe9") + lines[1] + lines[2].strip() + bytes(500)
    client.upload("files", data) if is_uploaded else (client.folder / "mine.jsonl").write_bytes(data)
    listed = client.get("files/mine")["games"]
    assert [each.get("moves") for each in listed] == [None, 2, 2]
    assert "line 1: not UTF-8 text" in listed[0]["problem"]


@pytest.mark.parametrize("name", ["a\u3000b", "a\u00a0b", "a#b%c" + "?" * (os.name == "posix")])
def test_a_file_of_any_name_is_listed_and_opens(client, name):
    client.save(name, random_record(0, (name, "other")))
    [listed] = client.get("files")
    assert (listed["key"], listed["first"]["names"][0]) == (name, name)
    assert client.get(f"files/{quote(name)}/1")["is_over"]


@pytest.mark.parametrize(
    ("players", "shown"),
    [
        (
            ["quick-20261231-0915/step-000500000#1f0c9e", "quick-20261231-0915/latest#2f0c9e"],
            ["step 500,000", "latest"],
        ),
        (
            ["quick-20261231-0915/latest#1f0c9e", "quick-20261231-1042/latest#2f0c9e"],
            ["…0915 latest", "…1042 latest"],
        ),
        (["runs/latest#1f0c9e", "runs/latest#2f0c9e"], ["…latest#1f0c9e", "…latest#2f0c9e"]),
        (["quick-20261231-0915/latest#1f0c9e"] * 2, ["latest A", "latest B"]),
        (["You", "search:a/best#1f0c9e"], ["You", "search: a best"]),
    ],
)
def test_of_two_names_what_differs_is_what_shows(client, players, shown):
    client.save("game", random_record(0, tuple(players)))
    assert client.get("files/game/1")["frames"][0]["scene"]["names"] == shown


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("to_move", [0, 1])
def test_saving_and_loading_keep_the_sides_when_both_hands_are_known(client, seat, to_move):
    table = Game(0).to_dict() | {"to_move": to_move}
    file = client.post("positions/check", position=table, seat=seat)["file"]
    loaded = client.upload("positions/load", file).json()
    assert (loaded["seat"], Game.from_dict(loaded["position"]).to_dict()) == (seat, table)
    assert client.post("positions/check", **loaded)["file"] == file


def test_a_tables_faults_are_told_in_a_players_words_with_their_places(client):
    table = json.loads(TABLE.read_text("utf-8"))
    table["stones"][5] = {"sides": [[], []], "owner": 1}
    table["hands"][1].pop()
    slips = client.post("positions/check", position=table)["slips"]
    assert [(each["words"][:22], each["stones"], each["player"]) for each in slips] == [
        ("Their hand has 6 of it", [], 1),
        ("They hold stone 6, whe", [5], None),
    ]
    table["stones"][5] = {"sides": [[], ["P1", "P2", "Y1", "Y2"]]}
    assert "their side of stone 6 has 4 cards" in client.post("positions/check", position=table)["problem"]


def test_a_better_ruse_comes_with_its_choice_and_the_stone_that_it_wins(client):
    sides = {"stone_1": ("P7 P8 P9", ""), "stone_2": ("N7 N8 N9", ""), "stone_3": ("R7 R8", "G5 B5 Y5")}
    sides |= {"stone_4": ("", "G7 G8 G9"), "stone_5": ("", "B7 B8 B9"), "stone_9": ("", "R9")}
    game = position("TRAITOR B1", "G1", clan_deck="", owners={1: 0, 2: 0, 4: 1, 5: 1}, **sides)
    client.save("game", dataclasses.replace(Record.starting_at(game, ("a", "b")), moves=["B1@3"]))
    verdict = client.get("files/game/1/turns/1")
    assert (verdict["better"]["text"], verdict["choice"]["text"]) == ("TRAITOR", "move R9@3")
    assert (verdict["reasons"][0]["stone"], verdict["reasons"][0]["effect"]) == (2, "claims")


@pytest.mark.filterwarnings("ignore:The game's first position")
def test_a_turn_is_judged_with_every_choice_in_it_and_no_move_after_it(client):
    game = position("RECRUITER R1 R2", "Y1 Y2", tactic_deck="SPY MUD")
    record = Record.starting_at(game, ("a", "b"))
    record.moves.extend(["RECRUITER", "draw clan", "draw tactic", "draw clan", "return R1", "return SPY", "draw clan"])
    record.moves.append("Y1@1")
    client.save("game", record)
    turn = client.get("files/game/1/turns/1")
    decisions = analyse(record)["decisions"][:-1]
    assert [each["text"] for each in turn["moves"]] == record.moves[:-1]
    assert turn["loss"] == pytest.approx(sum(each["loss"] for each in decisions))


def test_a_try_is_named_after_its_move_and_listed_once_it_has_one_of_its_own(client):
    client.save("old", random_record(2))
    wanted = {"seat": 0, "moment": {"file": "old", "game": 1, "move": 4, "is_try": True}}
    [key] = {client.post("games", **wanted)["key"] for _ in range(2)}
    assert key == "old try at move 5"
    assert [each["key"] for each in client.get("files")] == ["old"]
    client.advance(key, client.get(f"games/{key}"))
    assert {each["key"] for each in client.get("files")} == {"old", key}
    assert client.post("games", **wanted)["key"] == f"{key}-2"

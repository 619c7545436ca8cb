"""A person's game, through the API."""

import contextlib
import errno
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
from puzzles import position
from recorded_games import random_record
from sample_agents import Lowest, write_checkpoint
from web_client import Client

from schotten_env import Game, Rules, read_records
from schotten_env.records import Record
from training import analyse, evaluate
from training.checkpoint import LATEST, numbered_name
from training.play.web import state
from training.play.web.refusals import Outdated

NEW = Record(Rules(), 7, ("You", "heuristic-v1"), [])
OPENINGS = Game(7).legal_moves()


@pytest.mark.parametrize("rules", [{}, {"tactics": True, "expert": True, "rounds": 2}], ids=str)
def test_a_whole_game_is_saved_move_by_move(client, rules):
    key = client.post("games", opponent="easy", seat=1, rules=rules)["key"]
    view, frames = client.get(f"games/{key}"), 0
    while view["scene"]["to_move"] is not None:
        view = client.advance(key, view, -1)
        frames += len(view["frames"])
        assert len(client.record(key).moves) == len(view["log"]) == frames
    record = client.record(key)
    assert (record.rules, record.players) == (Rules(**rules), ("noisy:0.3:heuristic-v1", "You"))
    assert (record.game().is_over, record.game().winner) == (True, view["winner"])
    assert view["scene"]["names"] == ["Shepherd", "You"]


@pytest.mark.parametrize("level", ["easy", "medium", "hard", "hardest"])
@pytest.mark.parametrize("tactics", [False, True])
def test_every_level_plays_both_games_and_is_found_again_after_a_restart(client, level, tactics):
    key = client.post("games", opponent=level, seat=1, rules={"tactics": tactics})["key"]
    view = client.advance(key, client.get(f"games/{key}"))
    assert view.pop("frames")
    assert Client(client.folder).get(f"games/{key}") == view


def test_of_many_requests_for_the_same_position_one_makes_a_move(client):
    client.save("game", NEW)
    version = Client(client.folder).get("games/game")["version"]  # so that they also race to open the game

    def send(move):
        return client.http.post("games/game/move", json={"version": version, "move": move}).status_code

    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(send, OPENINGS[:8]))
    assert sorted(statuses) == [200, *[409] * 7]
    assert client.record("game").moves == [OPENINGS[statuses.index(200)]]


def test_an_undo_counts_once_and_is_saved(client):
    client.save("game", NEW)
    views = [client.get("games/game")]
    for _ in range(4):
        views.append(client.advance("game", views[-1]))
    assert client.post("games/game/undo", version=views[4]["version"])["scene"] == views[2]["scene"]
    assert client.refusal("games/game/undo", version=views[4]["version"])[0] == 409
    assert (len(client.record("game").moves), views[0]["can_undo"]) == (2, False)


def test_an_illegal_move_gets_its_reason_and_changes_nothing(client):
    client.save("game", NEW)
    view = client.get("games/game")
    assert "you may pass only when" in client.refusal("games/game/move", version=view["version"], move="pass")[1]
    assert client.get("games/game") == view


def test_a_card_that_cannot_be_played_has_its_reason(client):
    table = position("R9 JOKER BANSHEE", "B1", stone_1=("JOKER", ""), stone_2=("", "SPY"), owners={2: 1})
    client.save("game", Record.starting_at(table, NEW.players))
    assert client.get("games/game")["question"]["reasons"] == {
        "JOKER": "Not now: you have already played a Joker in this round.",
        "BANSHEE": "Not now: your opponent has no card on an unclaimed stone.",
    }


def test_a_hint_is_the_analysis(client):
    client.save("game", NEW)
    hint = client.post("games/game/hint", version=client.get("games/game")["version"])
    assert [(each["text"], each["chance"]) for each in hint["moves"]] == [
        (each["move"], each["chance"]) for each in analyse(Game(7))["moves"]
    ]


def test_a_thinking_opponent_blocks_nothing_else(tmp_path, monkeypatch):
    thinking, may_answer = threading.Event(), threading.Event()

    def act(self, obs):
        thinking.set()
        may_answer.wait(60)
        return obs["action_mask"].argmax()

    monkeypatch.setattr(Lowest, "act", act)
    client = Client(tmp_path, "py:sample_agents:Lowest")
    key = client.post("games", opponent="agent-1", seat=1)["key"]
    view = client.get(f"games/{key}")
    client.save("other", NEW)
    with ThreadPoolExecutor(1) as pool:
        reply = pool.submit(client.advance, key, view)
        assert thinking.wait(60)
        assert client.get(f"games/{key}") == view
        assert len(client.advance("other", client.get("games/other"))["log"]) == 1
        assert not reply.done()
        may_answer.set()
    assert len(reply.result()["log"]) == 1


def test_a_file_that_changes_or_goes_is_followed(client):
    client.save("game", NEW)
    stale = client.get("games/game")
    client.save("game", Record(NEW.rules, 7, NEW.players, OPENINGS[:1]))
    assert client.refusal("games/game/move", version=stale["version"], move=OPENINGS[1])[0] == 409
    client.save("game", Record(NEW.rules, 8, NEW.players, []))
    assert client.refusal("games/game/move", version=stale["version"], move=OPENINGS[1])[0] == 409
    (client.folder / "game.jsonl").unlink()
    assert client.refusal("games/game")[0] == 404


@contextlib.contextmanager
def disk_full():
    with mock.patch.object(os, "fsync", side_effect=OSError(errno.ENOSPC, "No space left on device")):
        yield


def test_on_a_full_disk_a_move_is_refused_and_can_be_made_again(client):
    client.save("game", NEW)
    move = {"version": client.get("games/game")["version"], "move": OPENINGS[0]}
    with disk_full():
        assert "No space left" in client.refusal("games/game/move", **move)[1]
    assert client.get("games/game")["log"] == []
    client.post("games/game/move", **move)
    assert client.record("game").moves == OPENINGS[:1]


@pytest.mark.skipif(os.name != "posix", reason="Windows has no flock")
def test_a_move_is_saved_on_a_file_system_without_locks(client):
    client.save("game", NEW)
    with mock.patch("fcntl.flock", side_effect=OSError(errno.ENOLCK, "No locks available")):
        client.advance("game", client.get("games/game"))
    assert client.record("game").moves == OPENINGS[:1]


def test_of_two_servers_on_one_folder_the_one_that_saves_second_is_told(client):
    other = Client(client.folder)
    client.save("game", NEW)
    version = client.get("games/game")["version"]

    def overtaken(session):
        other.post("games/game/move", version=version, move=OPENINGS[1])
        session.play(OPENINGS[0])

    with pytest.raises(Outdated):
        client.server.game("game").change(version, overtaken)
    assert [each["text"] for each in client.get("games/game")["log"]] == client.record("game").moves == OPENINGS[1:2]


def test_a_redo_takes_each_undo_back_until_another_move_is_made(client):
    record = random_record(7, NEW.players).up_to(6)
    client.save("game", record)
    view = client.get("games/game")
    for verb, moves in (("undo", 4), ("undo", 2), ("redo", 4), ("redo", 6), ("undo", 4)):
        view = client.post(f"games/game/{verb}", version=view["version"])
        assert (client.record("game"), view["can_redo"]) == (record.up_to(moves), moves < 6)
    assert not client.advance("game", view)["can_redo"]


@pytest.mark.parametrize(
    ("players", "opponent"),
    [(("You", "random"), "random"), (("random", "You"), "random"), (("Ann", "Bob"), "champion-v3")],
)
def test_a_moment_is_played_against_its_own_opponent_if_that_can_be_had(client, players, opponent):
    client.save("old", random_record(2, players))
    key = client.post("games", seat=0, moment={"file": "old", "game": 1, "move": 4})["key"]
    assert client.record(key).players == ("You", opponent)


def test_every_level_below_search_plays_tactic_cards(client, tmp_path):
    for level in ("easy", "medium", "hard"):
        evaluate(
            client.server.registry.source(level, Rules(tactics=True)).name,
            "champion",
            40,
            record=tmp_path / level,
            tactics=True,
        )
        played = [
            record.game().to_dict()["tactics_played"][number % 2]
            for number, record in enumerate(read_records(tmp_path / level))
        ]
        assert sum(map(bool, played)) > 20, level


def test_a_game_that_was_closed_to_make_room_opens_again(tmp_path, monkeypatch):
    monkeypatch.setattr(state, "MAX_OPEN", 1)
    client = Client(tmp_path)
    client.save("one", NEW)
    client.save("two", NEW)
    view = client.advance("one", client.get("games/one"))
    client.get("games/two")
    assert len(client.advance("one", view)["log"]) == 2


def test_playing_on_from_a_moment_leaves_the_saved_game_alone(client):
    whole = random_record(2)
    client.save("old", whole)
    key = client.post("games", opponent="medium", seat=1, moment={"file": "old", "game": 1, "move": 9})["key"]
    assert (client.record(key).game().to_dict(), client.record("old")) == (whole.game(9).to_dict(), whole)
    end = {"file": "old", "game": 1, "move": len(whole.moves)}
    assert "over there" in client.refusal("games", opponent="medium", moment=end)[1]


def test_a_runs_folder_offers_its_checkpoints_as_they_appear(tmp_path, monkeypatch):
    run = write_checkpoint(tmp_path / "my run" / LATEST).parent
    client = Client(tmp_path / "games", str(run))
    write_checkpoint(run / numbered_name(5000), steps=5000)
    latest, numbered = (agent for agent in client.get("offer")["agents"] if not agent["is_level"])
    assert (numbered["title"], numbered["tactics"]) == ("step 5,000 of my run", [False])
    keys = [client.post("games", opponent=agent["key"])["key"] for agent in (latest, numbered)]
    assert [client.get(f"games/{key}")["scene"]["names"][1] for key in keys] == ["my run latest", "my run step 5,000"]
    assert "only the base game" in client.refusal("games", opponent=latest["key"], rules={"tactics": True})[1]
    monkeypatch.chdir(tmp_path)
    assert all(Client(client.folder, "my run").get(f"games/{key}")["question"] for key in keys)
    assert "is not on offer" in Client(client.folder).refusal(f"games/{keys[0]}")[1]

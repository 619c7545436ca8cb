"""What other sites, odd requests and a curious player cannot get."""

import dataclasses
import itertools
import json
import mimetypes
import os
import random
import re
import socket

import pytest
from recorded_games import random_record
from sample_agents import schotten, write_checkpoint
from web_client import SECRET, Client

from schotten_env import Rules
from schotten_env.records import Record
from training.play.web import game_store
from training.play.web.guard import MAX_BODY_BYTES, TOKEN_HEADER
from training.play.web.secret import Secret

SEED = 987654321987


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.com"},
        {"Host": "127.0.0.1.example.com:8754"},
        {"Origin": "http://example.com"},
        {"Origin": "http://127.0.0.1:9"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
    ids=str,
)
def test_another_site_is_refused_even_with_the_printed_address_but_a_proxy_is_not(client, headers):
    assert client.http.get("files", headers=headers).json() == []
    del client.http.headers[TOKEN_HEADER]
    assert client.http.post(f"games?token={SECRET}", json={"opponent": "easy"}, headers=headers).status_code == 403
    assert client.http.get(f"files?token={SECRET}", headers=headers).status_code == 403
    assert client.get("files", token=SECRET) == []


def test_without_the_secret_every_route_but_the_static_files_is_refused(client):
    client.save("1", random_record())
    del client.http.headers[TOKEN_HEADER]
    routes = [(method, path) for path, methods in client.app.openapi()["paths"].items() for method in methods]
    assert len(routes) > 20
    for (method, path), query in itertools.product(routes, ["", "?token=", "?token=open", "?token=é"]):
        address = "http://127.0.0.1:8754" + re.sub(r"{\w+}", "1", path) + query
        assert client.http.request(method, address, json={"opponent": "easy"}).status_code == 403
    assert client.http.get("http://127.0.0.1:8754/js/main.js").status_code == 200


def test_a_ticket_buys_the_secret_once_and_nothing_else(client, monkeypatch):
    def status(path, ticket):
        return client.http.post(path, headers={TOKEN_HEADER: ticket}).status_code

    ticket = client.app.state.secret.ticket()
    assert [status("games", ticket), status("secret", ticket), status("secret", ticket)] == [403, 200, 403]
    monkeypatch.setattr("training.play.web.secret.TICKET_SECONDS", -1)
    assert status("secret", client.app.state.secret.ticket()) == 403


def test_the_secret_lasts_and_is_the_persons_and_the_folders_own(tmp_path, monkeypatch):
    first = Secret.for_folder(tmp_path).text
    assert first == Secret.for_folder(tmp_path).text != Secret.for_folder(tmp_path / "other").text
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "theirs"))
    assert Secret.for_folder(tmp_path).text != first
    assert os.name != "posix" or (tmp_path / "theirs/schotten/key").stat().st_mode & 0o077 == 0


def test_a_wrong_table_of_types_changes_nothing(tmp_path, monkeypatch):
    mimetypes.init()
    for suffix in (".css", ".js", ".html", ".svg"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    http, files = Client(tmp_path).http, ["", "css/base.css", "js/main.js", "icon.svg"]
    kinds = [http.get(f"http://localhost/{file}").headers["content-type"].split(";")[0] for file in files]
    assert kinds == ["text/html", "text/css", "text/javascript", "image/svg+xml"]


def test_the_page_may_be_linked_to_or_tunnelled_but_not_framed(client):
    page = client.http.get("http://localhost:9000/", headers={"Sec-Fetch-Site": "cross-site"})
    assert "<title>Schotten Totten" in page.text
    assert {"default-src 'self'", "frame-ancestors 'none'"} <= set(page.headers["Content-Security-Policy"].split("; "))


def test_a_request_cannot_name_a_path_or_code(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    checkpoint, whole = write_checkpoint(tmp_path / "mine.safetensors"), random_record()
    client.save("whole", whole)
    client.save("../outside", whole)
    for agent in ("py:sample_agents:SignsIn", str(checkpoint), "heuristic"):
        assert client.refusal("games", opponent=agent)[0] == 404
        assert client.refusal("matches", agents=["easy", agent])[0] == 404
        assert client.refusal(f"files/whole/1/analysis?judge={agent}", any=0)[0] == 404
    for name in ("py:sample_agents:SignsIn", str(checkpoint)):
        client.save(
            "theirs",
            Record(Rules(), 7, ("You", name), []),
        )
        assert "is not on offer" in client.refusal("games/theirs")[1]
    for key in ("../outside", str(tmp_path / "outside")):
        assert client.refusal("games", opponent="easy", moment={"file": key, "game": 1, "move": 1})[0] == 404
    assert not list(tmp_path.glob("*.pid"))


def test_no_answer_about_an_unfinished_game_holds_a_hidden_card_or_the_seed(client):
    dice = random.Random(0)
    client.save("game", Record(Rules(tactics=True), SEED, ("You", "random"), []))
    answers = [view := client.get("games/game")]
    for _ in range(40):
        view = client.advance("game", view, dice.randrange(len(view["question"]["choices"])) if view["question"] else 0)
        answers.append(view)
    record = client.record("game")
    game, returned = record.game().to_dict(), [move[7:] for move in record.moves if move.startswith("return")]
    own = {card for each in view["log"] for card in each["drawn"]} | {*record.game(0).to_dict()["hands"][0]}
    hidden = {*game["hands"][1], *game["clan_deck"], *returned} - own
    answers += [client.get("files"), client.get("files/game"), client.get("files/game/1", seat=1, reveal=True)]
    while not answers[-1].get("done"):
        answers.append(client.post("files/game/1/analysis"))
    theirs = next(each["number"] for each in view["log"] if each["player"])
    for refused in ("files/game/1/record", "matches/game", f"files/game/1/turns/{theirs}"):
        answers.append(client.refusal(refused))
    # The ways to complete a side may name any unseen card. test_reasons.py shows that they tell nothing.
    sent = re.sub(r'"examples": .*?"held"', "", json.dumps(answers))
    assert (game["phase"] != "over", len(hidden) > 15) == (True, True)
    assert not set(re.findall(r"\b[RGBYPN]\d\b", sent)) & hidden
    assert str(SEED) not in sent


def test_a_copy_of_an_unfinished_game_has_its_own_hidden_cards(client):
    record = random_record(SEED, ("You", "random")).up_to(8)
    client.save("old", record)
    copy = client.record(client.post("games", opponent="easy", moment={"file": "old", "game": 1, "move": 8})["key"])
    before, after = record.game().to_dict(), copy.game().to_dict()
    assert (after["stones"], after["hands"][0]) == (before["stones"], before["hands"][0])
    assert (copy.seed != SEED, after["clan_deck"] != before["clan_deck"]) == (True, True)


def test_the_opponents_turn_gives_no_hint_and_no_reason(client):
    key = client.post("games", opponent="easy", seat=1)["key"]
    version = client.get(f"games/{key}")["version"]
    assert client.refusal(f"games/{key}/hint", version=version) == (400, "It is Shepherd's move.")
    assert client.refusal(f"games/{key}/move", version=version, move="R1@1") == (400, "It is Shepherd's move.")


def test_any_name_can_be_sent(client):
    client.save("game", dataclasses.replace(random_record(), players=("李 Zoë", "\ud800\x1b" + "x" * 5)))
    assert client.get("files")[0]["first"]["names"] == ["李 Zoë", "\\ud800\\x1bxxxxx"]


def test_uploads_and_saved_games_have_limits(client, monkeypatch):
    assert client.upload("files", b" " * (MAX_BODY_BYTES + 1)).status_code == 413
    assert client.upload("files", iter([b"no length"])).status_code == 411
    monkeypatch.setattr(game_store, "MAX_FILES", 1)
    client.post("games", opponent="easy")
    assert "is full" in client.refusal("games", opponent="easy")[1]


@pytest.mark.parametrize(
    ("body", "cause"),
    [({"seed": 1}, "body.seed"), ({"seat": 2}, "body.seat"), ({"rules": {"rounds": 99}}, "from 1 to 25")],
)
def test_a_bad_request_gets_a_short_message(client, body, cause):
    assert cause in client.refusal("games", opponent="easy", **body)[1]


def test_the_server_listens_on_loopback_alone(capsys, monkeypatch, tmp_path):
    addresses = []
    monkeypatch.setattr(
        "uvicorn.Server.run", lambda _, sockets: addresses.extend(each.getsockname() for each in sockets)
    )
    monkeypatch.setattr("training.play.web.preparation.Preparation.run", lambda _: None)
    status, out, _ = schotten(capsys, "serve", "--port", 0, "--no-browser", "--games", tmp_path)
    [(host, port)] = addresses
    assert (status, host, f"http://127.0.0.1:{port}/?token=" in out) == (0, "127.0.0.1", True)


def test_a_server_that_cannot_start_says_why(capsys, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert (
            "Cannot listen on port"
            in schotten(capsys, "serve", "--port", taken.getsockname()[1], "--games", tmp_path)[2]
        )
    assert "Did you mean 'heuristic'" in schotten(capsys, "serve", "heurstic", "--games", tmp_path)[2]

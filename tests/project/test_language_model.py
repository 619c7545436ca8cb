"""examples/language_model.py, against a mock of the chat interface."""

import http.server
import json
import re
import runpy
import threading
import time
import types

import pytest
from folders import EXAMPLES
from sample_agents import first_offered

from schotten_env import Game, describe, rules_text

PROMPT = describe(Game(0).observe(0))


def completion(content, ending="stop"):
    return {"choices": [{"message": {"content": content}, "finish_reason": ending}]}


@pytest.fixture(scope="module")
def example():
    return types.SimpleNamespace(**runpy.run_path(str(EXAMPLES / "language_model.py")))


@pytest.fixture
def server(monkeypatch):
    """It gives its `replies` first, each a status, a body and headers, and then the first move offered."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            mock.requests.append((self.path, self.headers["Authorization"], request))
            usual = 200, completion(first_offered(request["messages"][1]["content"])), {}
            status, body, headers = next(mock.replies, usual)
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    mock = types.SimpleNamespace(requests=[], replies=iter(()), waits=[])
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(time, "sleep", mock.waits.append)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        threading.Thread(target=served.serve_forever, args=[0.01]).start()
        mock.url = f"http://127.0.0.1:{served.server_port}/v1/"
        yield mock
        served.shutdown()


@pytest.fixture
def match(example, server, tmp_path, capsys):
    def play(*arguments):
        example.main([server.url, "mock", "--games", "2", "--effort", "0.1", "--out", str(tmp_path / "a"), *arguments])
        return capsys.readouterr().out

    return play


@pytest.mark.parametrize("key", [[], ["--key-from", "OPENAI_API_KEY"]])
def test_a_model_plays_and_is_judged_and_gets_a_key_only_if_told(server, match, monkeypatch, key):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    server.replies = iter([(200, completion("Pardon?"), {})])
    assert re.search(r"(?s)Score against noisy.*again: 1. Games forfeited: 0 of 2.*mock gives up [\d.]+", match(*key))
    assert {each[:2] for each in server.requests} == {("/v1/chat/completions", f"Bearer {'secret' if key else 'none'}")}
    assert server.requests[0][2]["messages"][0] == {"role": "system", "content": rules_text()}


@pytest.mark.parametrize("body", [completion(""), completion("Move: pass", "length")])
def test_a_model_that_gives_no_move_scores_nothing(server, match, body):
    server.replies = iter([(200, body, {})] * 6)
    assert re.search(r"(?s): 0.0% .*Moves asked for: 2. Asked again: 4. Games forfeited: 2 of 2", match())


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (200, {"error": {"code": 429, "message": "slow down"}}),
        (200, completion(None)),
        (200, completion("Move:", "insufficient_system_resource")),
        (200, "<html>"),
        (404, {}),
    ],
)
def test_a_servers_failure_stops_the_match_and_gives_no_score(server, match, status, body):
    server.replies = iter([(status, body, {})])
    with pytest.raises(SystemExit, match=r"stopped: .*(holds no answer|404)"):
        match()


def test_a_passing_failure_is_tried_again_after_the_wait_that_the_server_asks_for(example, server):
    cut_short = 200, {}, {"Content-Length": "999"}
    server.replies = iter([(429, {}, {"Retry-After": "17"}), cut_short, *((each, {}, {}) for each in (408, 524, 529))])
    assert example.chat(server.url, "mock", None, "")(PROMPT) == first_offered(PROMPT)
    assert (len(server.requests), server.waits[0]) == (6, 17)


def test_content_may_be_a_list_of_parts(example):
    parts = [{"type": "thinking", "thinking": "Move: R1@1"}, {"type": "text", "text": "Move: R2@2"}]
    assert example.answer_in(json.dumps(completion(parts))) == "Move: R2@2"

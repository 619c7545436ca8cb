"""The examples that use evaluation."""

import http.server
import json
import re
import runpy
import sys
import threading

import pytest
from folders import EXAMPLES
from PIL import Image
from sample_agents import first_offered, schotten
from tiny_runs import TINY, UPDATE

from schotten_env import BatchEnv, make_bot, move_text, rules_text
from training import evaluate, load_agent


def example(name):
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))


@pytest.mark.parametrize("flags", [[], ["--tactics"]])
def test_my_bot_beats_random_play_from_its_own_folder(capsys, monkeypatch, flags):
    monkeypatch.chdir(EXAMPLES)
    monkeypatch.setattr(sys, "path", list(sys.path))
    _, out, _ = schotten(capsys, "eval", "py:my_bot:make_agent", "--vs", "random", "--games", 60, "--json", *flags)
    assert json.loads(out)["results"][0]["ci95"][0] > 0.5


def test_openings_agrees_with_games_played_one_by_one():
    agent = load_agent("py:sample_agents:Lowest")
    first_moves, scores = example("openings")["self_play"](agent, games=12, seed=3, tactics=False)
    for index in range(12):
        game = BatchEnv(12, seed=3).game(index)
        assert first_moves[index] == move_text(agent.act(game.observe(0)))
        while not game.is_over:
            game.play(agent.act(game.observe(game.to_move)))
        assert scores[index] == {0: 1, 1: 0, None: 0.5}[game.winner]


def test_openings_prints_a_score_within_its_interval_and_every_stone(capsys):
    example("openings")["main"](["heuristic", "--games", "50", "--tactics"])
    score, _, low, high, *stones = map(float, re.findall(r"([\d.]+)%", capsys.readouterr().out))
    assert low < score < high
    assert len(stones) == 9
    assert sum(stones) == pytest.approx(100)


@pytest.mark.parametrize("name", ["random", "heuristic", "champion"])
def test_the_abstainer_never_draws_a_tactic_card_by_choice(name):
    abstainer = example("tactic_value")["NeverDrawsTactics"](load_agent(name, tactics=True))
    batch, moves = BatchEnv(16, seed=0, tactics=True), set()
    obs = batch.reset()
    for _ in range(60):
        actions = abstainer.act_batch(obs)
        moves.update(map(move_text, actions))
        obs = batch.step(actions)[0]
    assert "draw clan" in moves
    assert "draw tactic" not in moves


def test_tactic_value_prints_the_score_of_the_agent_that_may_draw(capsys):
    module = example("tactic_value")
    module["main"](["random", "--games", "100"])
    [result] = evaluate("random", module["NeverDrawsTactics"](make_bot("random")), games=100, tactics=True)
    assert f"\n{result['score']:.1%} (95% interval" in capsys.readouterr().out


def test_five_seeds_trains_five_different_runs_and_plots_them(tmp_path):
    config = tmp_path / "tiny.yaml"
    config.write_text(json.dumps({**TINY, "total_steps": 3 * UPDATE}), encoding="utf-8")
    example("five_seeds")["main"]([str(config), "--out", str(tmp_path / "five")])
    configs = {path.read_text(encoding="utf-8") for path in (tmp_path / "five").glob("seed-*/config.yaml")}
    assert len(configs) == 5
    assert Image.open(tmp_path / "five" / "mean-curve.png").format == "PNG"


def test_psro_soon_finds_a_mixture_far_less_exploitable_than_its_first(capsys, tmp_path):
    example("psro")["main"](["--out", str(tmp_path), "--rounds", "2", "--steps", "40000", "--games", "400"])
    first, *later = map(float, re.findall(r"NashConv ([\d.]+)", capsys.readouterr().out))
    assert len(later) == 2
    assert max(later) < first / 2


@pytest.fixture
def chat_server():
    """A mock of the chat interface. It is busy at the first request, and finds no words at every tenth."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append((self.path, self.headers["Authorization"], body))
            content = first_offered(body["messages"][1]["content"]) if len(requests) % 10 else None
            self.send_response(404 if body["model"] != "mock" else 429 if len(requests) == 1 else 200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

        def log_message(self, *_):
            pass

    requests = []
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/v1/", requests
        server.shutdown()


@pytest.mark.parametrize("key", [[], ["--key-from", "OPENAI_API_KEY"]])
def test_a_language_model_plays_and_is_judged_and_gets_a_key_only_if_told(
    chat_server, capsys, tmp_path, monkeypatch, key
):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (url, requests), main = chat_server, example("language_model")["main"]
    main([url, "mock", "--games", "2", "--effort", "0.1", "--out", str(tmp_path / "games"), *key])
    assert re.search(r"(?s)Score against noisy.*played: 0\n.*mock gives up [\d.]+ points", capsys.readouterr().out)
    assert {request[:2] for request in requests} == {("/v1/chat/completions", "Bearer secret" if key else None)}
    assert requests[0][2]["messages"][0] == {"role": "system", "content": rules_text()}
    with pytest.raises(SystemExit, match="404"):
        main([url, "other", "--out", str(tmp_path / "none")])


def test_a_clone_of_the_champion_soon_holds_its_own_against_heuristic(capsys, tmp_path):
    example("clone_champion")["main"](["--games", "200", "--epochs", "3", "--out", str(tmp_path)])
    assert float(re.search(r"games: ([\d.]+)%", capsys.readouterr().out)[1]) > 40

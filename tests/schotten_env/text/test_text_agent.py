import threading

import fresh_python
import pytest
from moments import stacked
from sample_agents import first_offered

from schotten_env import Game, IllegalMove, SchottenError, TextAgent, describe, move_text, parse_move
from schotten_env.bots.base import IllegalAnswers

GAMES = [Game(seed) for seed in range(12)]
FIRSTS = [parse_move(first_offered(describe(game.observe(0))).split("Move: ")[1]) for game in GAMES]


def test_a_bad_answer_is_told_why_and_asked_again():
    game, prompts = GAMES[0], []
    one, other, *_ = game.legal_moves()
    answers = iter([f"{one} or {other}", "pass", f"Fine.\nMove: {other}"])
    agent = TextAgent(lambda prompt: prompts.append(prompt) or next(answers))
    assert move_text(agent.act(game.observe(0))) == other
    assert all(prompt.startswith(describe(game.observe(0))) for prompt in prompts)
    assert [("last line must" in prompt, "Illegal move pass" in prompt) for prompt in prompts] == [
        (0, 0),
        (1, 0),
        (1, 1),
    ]


@pytest.mark.parametrize("retries", [0, 3])
def test_it_gives_up_after_its_retries(retries):
    prompts = []
    with pytest.raises(IllegalMove, match=f"answer {retries + 1}, which ended 'Pardon.'"):
        TextAgent(lambda prompt: prompts.append(prompt) or "Pardon?", retries=retries).act(GAMES[0].observe(0))
    assert len(prompts) == retries + 1


def test_games_are_asked_side_by_side_up_to_the_limit():
    together, threads = threading.Barrier(4, timeout=60), set()

    def ask(prompt):
        threads.add(threading.get_ident())
        together.wait()
        return first_offered(prompt)

    assert TextAgent(ask, concurrency=4).act_batch(stacked(GAMES)).tolist() == FIRSTS
    assert len(threads) == 4


def test_with_a_concurrency_of_one_it_asks_in_the_callers_thread():
    threads = set()
    agent = TextAgent(lambda prompt: threads.add(threading.get_ident()) or first_offered(prompt), concurrency=1)
    assert agent.act_batch(stacked(GAMES)).tolist() == FIRSTS
    assert threads == {threading.get_ident()}


def test_one_games_bad_answer_does_not_lose_the_others():
    agent = TextAgent(lambda prompt: "?" if prompt.startswith(describe(GAMES[5].observe(0))) else first_offered(prompt))
    with pytest.raises(IllegalAnswers) as caught:
        agent.act_batch(stacked(GAMES))
    assert caught.value.answers == [*FIRSTS[:5], -1, *FIRSTS[6:]]


def test_the_functions_own_error_passes_through_and_ends_the_asking():
    asked = []

    def ask(prompt):
        asked.append(prompt)
        raise ConnectionError("no server")

    with pytest.raises(ConnectionError, match="no server"):
        TextAgent(ask, concurrency=2).act_batch(stacked(GAMES * 10))
    assert len(asked) <= 2


def test_what_is_no_function_of_text_or_for_other_rules_is_refused():
    with pytest.raises(SchottenError, match="takes a function"):
        TextAgent("model")
    with pytest.raises(SchottenError, match="as text, not None"):
        TextAgent(lambda prompt: None).act(GAMES[0].observe(0))
    with pytest.raises(SchottenError, match="tactics=False, not True"):
        TextAgent(first_offered, tactics=True).act(GAMES[0].observe(0))


INTERRUPTED = """
import signal, threading, schotten_env

def ask(prompt):
    if not asked.wait():
        signal.raise_signal(signal.SIGINT)
    threading.Event().wait()

signal.signal(signal.SIGINT, signal.default_int_handler)
asked = threading.Barrier(4)
try:
    schotten_env.TextAgent(ask).act_batch(schotten_env.BatchEnv(4).reset())
except KeyboardInterrupt:
    print("stopped")
"""


def test_after_ctrl_c_python_ends_without_waiting_for_replies(tmp_path):
    assert fresh_python.run(INTERRUPTED, tmp_path)[0] == "stopped"

import runpy

import pytest
from folders import ROOT

from schotten_env import Game


@pytest.fixture(scope="module")
def script():
    return runpy.run_path(str(ROOT / "benchmarks" / "soak.py"))


def test_random_tactic_games_all_end_soundly(script):
    totals = script["soak"](20_000)
    del totals["decisions"]
    assert set(totals) == {"adjacent", "five", "stalemate"}
    assert totals.total() == 20_000


@pytest.mark.parametrize(("field", "change"), [("discard", 1), ("deck_sizes", -1)], ids=["doubled", "lost"])
def test_the_soak_notices_a_misplaced_card(script, field, change):
    states = Game(seed=0, tactics=True)._states
    states[field] += change
    assert script["play_games"](states, False).tolist() == [[script["MISPLACED_CARD"], 0]]

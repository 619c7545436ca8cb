"""A valid network trains, resumes and plays, or is refused before the run starts."""

import math
import warnings

import pytest
from tiny_runs import TINY, UPDATE, steps

import training
from schotten_env import SchottenError

pytestmark = pytest.mark.usefixtures("no_pictures")


def config(oddity, **options):
    network = {"custom": "sample_code:Odd", "options": {"oddity": oddity, **options}}
    return TINY | {"network": network, "total_steps": UPDATE, "opponents": {"share": 0.5, "past": 1}}


@pytest.mark.parametrize(
    ("oddity", "number"),
    [("nan", 0), ("flags", 0), ("empty", 0), ("strided", 0), ("none", math.nan), ("none", [-math.inf, math.nan])],
)
def test_an_unusual_network_trains_resumes_and_plays(tmp_path, oddity, number):
    with warnings.catch_warnings(action="error"):
        for _ in range(2):
            training.train(config(oddity, number=number), tmp_path, auto_resume=True)
        training.train(resume=tmp_path, overrides={"total_steps": 2 * UPDATE}, trust_code=True)
        [group] = training.compare(tmp_path, games=2, trust_code=True)["groups"]
    assert (steps(tmp_path), group["settings"]) == ([UPDATE, 2 * UPDATE], {})


@pytest.mark.parametrize(
    ("oddity", "cause"),
    [
        ("sparse", "cannot be trained and saved"),
        ("extra state", "cannot be trained and saved"),
        ("complex", "cannot be trained and saved.*complex128"),
        ("frozen", "cannot be trained"),
        ("locked", "cannot be trained and saved.*lock"),
        ("missing.txt", "Cannot build.*missing.txt"),
    ],
)
def test_a_network_that_a_run_could_not_finish_with_is_refused_at_once(tmp_path, oddity, cause):
    with pytest.raises(SchottenError, match=cause):
        training.train(config(oddity), tmp_path / "run")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("along", ["calls", "rows"])
def test_a_network_with_hidden_state_is_sent_to_the_recurrent_example(tmp_path, along):
    network = {"custom": "sample_code:Recurrent", "options": {"along": along}}
    with pytest.raises(SchottenError, match=rf"from one {along[:-1]} to the next.*examples/recurrent\.py"):
        training.train(TINY | {"network": network}, tmp_path / "run")


def test_a_network_whose_checkpoint_would_play_otherwise_is_refused(tmp_path):
    with pytest.raises(SchottenError, match=r"would play otherwise.*persistent buffer"):
        training.train(TINY | {"network": {"custom": "sample_code:Projected"}, "seed": 1}, tmp_path / "run")

"""`schotten compare`."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from folders import DATA
from PIL import Image
from sample_agents import schotten
from tiny_runs import TINY, UPDATE, metrics, train_tiny

import training
from schotten_env import SchottenError
from training.config.schema import Config
from training.runs import logger
from training.studies.groups import Run, grouped
from training.studies.plots import aligned_curves


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Three seeds from nothing, three from the champion, and one with another setting."""
    folder = tmp_path_factory.mktemp("study")
    still = {"learning_rate": 1e-12, "final_learning_rate": 0}  # or the scores would depend on the system's rounding
    brief = TINY | {"total_steps": 16, "network": {}, "ppo": {"games": 2, "rollout_steps": 4, **still}}
    brief["evaluation"] = {"every": 8, "games": 2, "opponent": "heuristic"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(logger.Logger, "draw", lambda *_, **__: None)
        for seed in range(3):
            training.train(brief, folder / f"fresh-{seed}", {"seed": seed})
            training.train(brief, folder / "tuned" / str(seed), {"seed": seed, "init_from": "champion-v1"})
        training.train(brief, folder / "unlike", {"ppo.clip": 0.1})
    return folder


def test_runs_are_grouped_and_a_real_difference_is_called_one(study, capsys):
    found = json.loads(schotten(capsys, "compare", study, "--games", 60, "--json")[1])
    fresh, tuned, single = found["groups"]
    assert fresh["runs"] == [str(study / f"fresh-{seed}") for seed in range(3)]
    assert (tuned["settings"]["init_from"], single["settings"]["ppo.clip"], single["ci95"]) == (
        "champion-v1",
        0.1,
        [0, 1],
    )
    assert tuned["ci95"][0] < tuned["score"] == pytest.approx(np.mean(tuned["scores"]))
    assert len(set(tuned["scores"])) > 1  # the same weights, on other deals
    assert [pair["verdict"] for pair in found["differences"]] == ["lower", "too few seeds", "too few seeds"]


def test_the_verdict_is_in_plain_words_and_the_plot_is_drawn(study, capsys, tmp_path):
    out = schotten(capsys, "compare", *sorted(study.iterdir()), "--games", 60, "--plot", tmp_path / "a.png")[1]
    assert "\n2 leads 1 by" in out
    assert "That is more than noise." in out
    assert "Too few seeds to tell for group 3" in out
    with Image.open(tmp_path / "a.png") as picture:
        assert picture.width > 1000


def test_a_copy_is_no_further_seed_and_the_order_does_not_matter(study, tmp_path):
    runs = sorted((study / "tuned").iterdir())
    with pytest.warns(UserWarning, match="copy is left out"):
        [group] = training.compare([*runs, runs[0], shutil.copytree(runs[1], tmp_path / "copy")], games=20)["groups"]
    assert group["scores"] == training.compare(runs[::-1], games=20)["groups"][0]["scores"][::-1]


def test_of_two_runs_with_one_seed_the_longer_counts():
    short, long = (Run(Path(str(steps)), Config(), steps) for steps in (1, 2))
    with pytest.warns(UserWarning, match="1 is left out"):
        assert grouped([short, long]) == grouped([long, short]) == [[long]]


def test_old_and_unfinished_runs_compare_and_an_empty_folder_does_not(tmp_path):
    with pytest.raises(SchottenError, match="no saved run"):
        training.compare([tmp_path])
    with pytest.raises(ZeroDivisionError):
        train_tiny(tmp_path, callback=lambda _: 1 / 0)
    with pytest.warns(UserWarning, match=f"not finished: it is at step {UPDATE}"):
        found = training.compare([DATA / "run-pair-v1", tmp_path], games=2, plot=tmp_path / "a.svg")
    assert len(found["groups"]) == 2


def test_curves_are_compared_at_the_same_steps(tmp_path):
    for name, points in {"a": [(0, 0), (40, 1)], "b": [(10, 0.1), (20, 0.3)]}.items():
        (tmp_path / name).mkdir()
        rows = [json.dumps({"step": step, "eval_score": score}) for step, score in points]
        (tmp_path / name / "metrics.jsonl").write_text("\n".join(rows), "utf-8")
    at, scores = aligned_curves([Run(tmp_path / name, None, 0) for name in "ab"])
    assert (at.tolist(), scores.tolist()) == ([10, 20], [[0.25, 0.5], [0.1, 0.3]])


def test_runs_that_share_a_small_game_are_ranked_by_nash_conv(study, tmp_path, capsys, no_pictures):
    brief = TINY | {"total_steps": 8, "network": {}, "ppo": {"games": 2, "rollout_steps": 4}, "start": "small"}
    for seed in range(3):
        training.train(brief, tmp_path / f"fresh-{seed}", {"seed": seed})
        training.train(brief, tmp_path / f"tuned-{seed}", {"seed": seed, "init_from": "champion-v1"})
    found = training.compare(tmp_path, games=2)
    fresh, tuned = found["groups"]
    assert (found["metric"], found["differences"][0]["verdict"]) == ("nash_conv", "higher")
    assert found["differences"][0]["difference"] == pytest.approx(fresh["nash_conv"] - tuned["nash_conv"])
    assert tuned["nash_convs"] == pytest.approx(
        [metrics(Path(run))[-1]["nash_conv"] for run in tuned["runs"]], abs=1e-6
    )
    out = schotten(capsys, "compare", tmp_path, "--games", 2, "--plot", tmp_path / "a.png")[1]
    assert "\n2 leads 1 by 0." in out
    assert "Against random" in schotten(capsys, "compare", tmp_path, "--games", 2, "--metric", "score")[1]
    assert training.compare(study / "unlike", games=2)["metric"] == "score"
    with pytest.raises(SchottenError, match="far too large"):
        training.compare(study / "unlike", metric="nash_conv")


def test_a_curve_never_spans_two_opponents(tmp_path, no_pictures):
    run = train_tiny(tmp_path, {"evaluation.every": UPDATE, "total_steps": 2 * UPDATE})
    training.train(resume=run, overrides={"total_steps": 4 * UPDATE, "evaluation.opponent": "heuristic"})
    assert aligned_curves([Run(run, None, 0)])[0].tolist() == [3 * UPDATE, 4 * UPDATE]

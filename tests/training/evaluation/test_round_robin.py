"""Round robins, and their picture."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image
from sample_agents import Lowest, schotten, write_checkpoint

import schotten_env
import training
from schotten_env import SchottenError
from training import evaluate, tournament
from training.checkpoint import numbered_name
from training.evaluation.plots import draw_standings


@pytest.fixture
def run(tmp_path):
    for steps in (2000, 1000):
        write_checkpoint(tmp_path / "run" / numbered_name(steps), steps=steps)
    write_checkpoint(tmp_path / "run" / "latest.safetensors", steps=2500)
    return tmp_path / "run"


def test_the_standings_agree_with_the_matches():
    standings = tournament(["random", "heuristic", Lowest()], games=40)
    table = np.array(standings["cross_table"], float)
    assert table[np.triu_indices(3, 1)].tolist() == [result["score"] for result in standings["results"]]
    assert np.array_equal(table + table.T, np.where(np.eye(3), np.nan, 1), equal_nan=True)
    assert [rating["score"] for rating in standings["ratings"]] == pytest.approx(np.nanmean(table, axis=1))
    assert table[0, 1] == evaluate("random", "heuristic", games=40)[0]["score"]
    assert max(standings["ratings"], key=lambda rating: rating["elo"])["agent"] == "heuristic-v1"
    assert all(rating["ci95"][0] < rating["elo"] < rating["ci95"][1] for rating in standings["ratings"])


def test_each_pairing_has_its_own_deals():
    results = tournament([Lowest()] * 4, games=40)["results"]
    assert len({json.dumps([result["score_by_seat"], result["wins_by"]]) for result in results}) > 1


def test_a_run_stands_for_its_checkpoints_in_order_each_once(run):
    assert [rating["steps"] for rating in tournament(run, games=2)["ratings"]] == [1000, 2000, 2500]
    shutil.copy(run / numbered_name(2000), run / "latest.safetensors")
    assert [rating["steps"] for rating in tournament([str(run)], games=2)["ratings"]] == [1000, 2000]


def test_beside_other_agents_a_run_stands_for_its_latest(run):
    names = [rating["agent"] for rating in tournament([run, "random"], games=2)["ratings"]]
    assert names == [str(run / "latest.safetensors"), "random"]


@pytest.mark.parametrize(
    ("agents", "settings", "message"),
    [
        (["random"], {}, "from 2 to 100 agents"),
        (["random"] * 101, {}, "this has 101"),
        (["random"] * 100, {"games": 10_000}, "in all"),
        (["random", "py:sample_agents:Crasher"], {"plot": "ratings.doc"}, r"\.png, \.svg or \.pdf"),
        (["random", "py:sample_agents:Crasher"], {"plot": f"{__file__}/ratings.png"}, "Cannot write"),
    ],
)
def test_a_bad_request_is_refused_before_any_game(agents, settings, message):
    with pytest.raises(SchottenError, match=message):
        tournament(agents, **settings)


def test_the_plot_shows_the_ratings_and_keeps_names_as_text(tmp_path):
    odd = type(r"$\broken{$", (Lowest,), {})()
    standings = tournament(["random", "heuristic", odd], games=10, plot=tmp_path / "ratings.png")
    assert Image.open(tmp_path / "ratings.png").format == "PNG"
    axes = draw_standings(standings).axes[0]
    drawn = dict(zip([label.get_text() for label in axes.get_yticklabels()], axes.lines[0].get_xdata(), strict=True))
    assert drawn == {rating["agent"]: rating["elo"] for rating in standings["ratings"]}


def test_the_command_plots_a_run_against_steps_and_prints_json(capsys, run, tmp_path):
    status, out, _ = schotten(capsys, "tournament", run, "--games", 4, "--json", "--plot", tmp_path / "run.svg")
    assert status == 0
    keys = {"ratings", "bounded", "cross_table", "nash", "results", "rules", "seed", "version"}
    assert json.loads(out).keys() == keys
    assert "Training steps" in (tmp_path / "run.svg").read_text(encoding="utf-8")


def test_the_table_says_when_a_gap_is_unbounded(capsys):
    status, out, _ = schotten(capsys, "tournament", "random", "heuristic", "--games", 2)
    assert status == 0
    assert out.index("heuristic-v1") < out.index("random")
    assert "far larger" in out


def test_a_large_cross_table_fits_in_80_columns_uncut(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    _, out, _ = schotten(capsys, "tournament", *["random"] * 12, "--games", 2)
    assert max(map(len, out.splitlines())) <= 80
    assert sum(word in ("0.0", "50.0", "100.0") for word in out.split()) == 12 * 11


@pytest.mark.filterwarnings("error")
def test_agents_can_be_given_names_in_any_script(tmp_path, capsys):
    names = {"石 $1$": "heuristic", "py:Αθηνά": schotten_env.make_bot("random")}
    standings = training.tournament(names, games=4, plot=tmp_path / "a.png")
    assert [rating["agent"] for rating in standings["ratings"]] == list(names)
    [result] = training.evaluate({"me": "heuristic"}, {"you": "random"}, games=4)
    assert (result["agent"], result["opponent"], result["score"]) == ("me", "you", 1)
    path = write_checkpoint(tmp_path / "lr=0.1.safetensors")
    found = json.loads(schotten(capsys, "tournament", "ours=heuristic", path, "--games", 2, "--json")[1])
    assert [rating["agent"] for rating in found["ratings"]] == ["ours", str(path)]

"""What a run's files say of the machine that made them, and which folders they open in."""

import json
import os
import shutil
import sys
import warnings

import pytest
from folders import DATA
from matplotlib.text import Text
from tiny_runs import TINY, UPDATE, same_tensors, steps, tensors, train_tiny

import training
from schotten_env import SchottenError
from training.checkpoint import checkpoint_info
from training.config.loading import load_config
from training.local_paths import hidden, revealed

pytestmark = pytest.mark.usefixtures("no_pictures")


def naming(rival):
    pool = {"share": 0.5, "agents": [f"noisy:0.5:sample:{rival}"]}
    return {"init_from": rival, "evaluation.opponent": rival, "opponents": pool, "total_steps": 2 * UPDATE}


def test_no_checkpoint_holds_a_path_and_the_run_resumes_after_a_move(finished, tmp_path, capsys):
    rival = shutil.copytree(finished, tmp_path / "private" / "rival")
    run = train_tiny(tmp_path / "run", naming(rival))
    for path in run.glob("*.safetensors"):
        assert not any(word.encode() in path.read_bytes() for word in ("private", "rival", tmp_path.name))
    assert checkpoint_info(run / "best.safetensors").config["init_from"].endswith(">/latest.safetensors")
    moved = shutil.copytree(run, tmp_path / "elsewhere" / "moved")
    with warnings.catch_warnings(action="error"):
        for each in (run, moved):
            training.train(resume=each, overrides={"total_steps": 3 * UPDATE})
        assert training.compare(moved, games=2)["opponent"] == str(rival / "latest.safetensors")
    assert "afresh" not in capsys.readouterr().err
    assert same_tensors(tensors(moved), tensors(run))
    assert load_config(moved / "config.yaml") == load_config(run / "config.yaml")


def test_no_picture_shows_a_path(finished, tmp_path, monkeypatch):
    monkeypatch.undo()
    drawn, set_text = [], Text.set_text
    monkeypatch.setattr(Text, "set_text", lambda text, words: drawn.append(str(words)) or set_text(text, words))
    rival = shutil.copytree(finished, tmp_path / "ada" / "r")
    runs = [train_tiny(tmp_path / f"{share}", naming(rival) | {"opponents.share": share}) for share in (0.5, 1)]
    training.compare([*runs, finished], rival, games=2, plot=tmp_path / "groups.png")
    assert any("r/latest#" in words for words in drawn)
    assert not [words for words in drawn if f"ada{os.sep}" in words]


def test_a_path_among_a_networks_options_stays_in_the_folder(tmp_path):
    (table := tmp_path / "table.txt").write_text("known")
    network = {"custom": "sample_code:Odd", "options": {"oddity": table}}
    run = training.train(TINY | {"network": network, "total_steps": 1}, tmp_path / "run")
    assert tmp_path.name.encode() not in (run / "best.safetensors").read_bytes()
    assert training.load_agent(run / "best.safetensors", trust_code=True).policy.network.text == "known"
    with pytest.raises(SchottenError, match=r"table\.txt.*config\.yaml"):
        training.load_agent(shutil.copy(run / "best.safetensors", tmp_path), trust_code=True)
    policy = training.load_policy(run, trust_code=True)
    with pytest.raises(SchottenError, match="Save it in its run's folder"):
        training.save_policy(tmp_path / "edited.safetensors", policy)
    training.save_policy(run / "edited.safetensors", policy)
    assert training.load_policy(run / "edited.safetensors", trust_code=True).network.text == "known"


def test_other_text_is_left_alone():
    texts = ["champion-v2", "sample:runs/a", "s3://bucket/a", "/", "a/b:c", "", "a / b", "x=a/b"]
    assert hidden({"texts": texts}) == {"texts": texts}


@pytest.mark.parametrize(
    "text",
    [
        "file://{drive}/private/b.npy",
        "sqlite:///{drive}/private/e",
        "--data={drive}/private/c",
        "a,{drive}/private/d",
        "//private/h/i",
        "x {drive}/home/private",
    ],
)
def test_a_path_inside_a_longer_text_is_hidden_and_comes_back(text, tmp_path):
    text = text.format(drive=tmp_path.drive)
    (tmp_path / "config.yaml").write_text(json.dumps({"option": text}))
    assert "private" not in hidden(text)
    assert revealed(hidden(text), tmp_path) == text


@pytest.mark.skipif(os.name != "posix", reason="the stored file has a POSIX path")
def test_the_first_format_of_the_paths_still_opens(tmp_path):
    shutil.copy(DATA / "local-paths-v1.json", tmp_path / "local-paths.json")
    assert revealed(["sample:<4d830459>/latest.safetensors"], tmp_path) == ["sample:/runs/a/latest.safetensors"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_runs_work_in_a_folder_whose_name_is_not_utf_8(finished, tmp_path, monkeypatch):
    monkeypatch.undo()  # with the pictures
    folder = tmp_path / os.fsdecode("données".encode("latin-1"))
    rival = shutil.copytree(finished, folder / "rival")
    run = train_tiny(folder / "run", naming(rival))
    with warnings.catch_warnings(action="error"):
        assert steps(training.train(resume=run, overrides={"total_steps": 3 * UPDATE}))[-1] == 3 * UPDATE
    assert json.dumps(training.compare([run, rival], games=2, plot=folder / "groups.png"))
    assert training.evaluate(run, [rival], games=2)[0]["opponent"] == str(rival / "latest.safetensors")

"""Writing files: nothing is lost, and nothing is left behind."""

import os

import pytest

from schotten_env import Game, SchottenError
from schotten_env.saving import saving


def texts(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    (tmp_path / "mine").write_text("old")
    monkeypatch.setattr(os, "replace", full_disk)
    with pytest.raises(SchottenError, match="No space left"):
        Game(0).save(tmp_path / "mine")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_file_that_is_held_for_a_moment_is_waited_for(tmp_path, monkeypatch):
    refusals = [PermissionError(13, "Access is denied")] * 2

    def replace(*paths, really=os.replace):
        if refusals:
            raise refusals.pop()
        really(*paths)

    monkeypatch.setattr(os, "replace", replace)
    with saving(tmp_path / "mine") as file:
        file.write(b"new")
    assert (texts(tmp_path), refusals) == ({"mine": "new"}, [])


@pytest.mark.parametrize("reserved", [False, True])
def test_two_writers_of_one_new_name_both_keep_their_work(tmp_path, reserved):
    def race():
        with saving(path, overwrite=False) as slow, saving(path, overwrite=False) as quick:
            slow.write(b"slow")
            quick.write(b"quick")

    path = tmp_path / "games.jsonl"
    if reserved:
        path.touch()
    with pytest.warns(UserWarning, match=r"saved as .*games-2\.jsonl"):
        race()
    assert texts(tmp_path) == {"games.jsonl": "quick", "games-2.jsonl": "slow"}
    with pytest.raises(SchottenError, match="already exists"):
        race()


@pytest.mark.skipif(os.name != "posix", reason="on Windows a temporary file has a name until it is closed")
def test_a_kill_has_nothing_to_leave_and_an_old_draft_is_cleared(tmp_path):
    (tmp_path / ".[a].txt.123.partial").write_text("left")
    with saving(tmp_path / "[a].txt") as file:
        file.write(b"new")
        assert len(texts(tmp_path)) == 1
    assert texts(tmp_path) == {"[a].txt": "new"}


def test_the_home_folder_and_the_longest_name(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    name = "x" * (250 if os.name == "posix" else 99)
    Game(3).save(f"~/{name}")
    assert (list(texts(tmp_path)), Game.load(f"~/{name}").seed) == ([name], 3)

"""Writing files: nothing is lost, and nothing is left behind."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from schotten_env import Game, SchottenError
from schotten_env.atomic import numbered, save_new, saving


def texts(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    (tmp_path / "mine").write_text("old")
    monkeypatch.setattr(os, "replace", full_disk)
    with pytest.raises(SchottenError, match="No space left"):
        Game(0).save(tmp_path / "mine")
    with pytest.raises(SchottenError, match="No space left"):
        save_new(b"new", numbered(tmp_path / "mine"))
    assert texts(tmp_path) == {"mine": "old"}


def test_a_file_that_is_being_read_is_replaced(tmp_path):
    (path := tmp_path / "mine").write_text("old")
    threading.Timer(0.1, path.open().close).start()
    with saving(path) as file:
        file.write(b"new")
    assert texts(tmp_path) == {"mine": "new"}


def write_new(path, contents):
    with saving(path, overwrite=False) as file:
        file.write(contents)


def test_two_writers_of_one_new_name_both_keep_their_work(tmp_path):
    def race():
        with saving(path, overwrite=False) as slow:
            slow.write(b"slow")
            write_new(path, b"quick")

    path = tmp_path / "games.jsonl"
    with pytest.warns(UserWarning, match=r"saved as .*games-2\.jsonl"):
        race()
    assert texts(tmp_path) == {"games.jsonl": "quick", "games-2.jsonl": "slow"}


@pytest.mark.parametrize("contents", ["", "old"])
def test_a_name_that_is_taken_is_refused_even_if_its_file_is_empty(tmp_path, contents):
    (tmp_path / "games").write_text(contents)
    with pytest.raises(SchottenError, match="already exists"):
        write_new(tmp_path / "games", b"new")
    assert texts(tmp_path) == {"games": contents}


def test_many_writers_at_once_each_get_a_name(tmp_path):
    with ThreadPoolExecutor(16) as pool:
        places = list(pool.map(lambda number: save_new(b"%d" % number, numbered(tmp_path / "game.txt")), range(32)))
    assert texts(tmp_path) == {place.name: str(number) for number, place in enumerate(places)}
    assert len(set(places)) == 32


def test_the_home_folder_and_the_longest_name(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    name = "x" * (250 if os.name == "posix" else 99)
    Game(3).save(f"~/{name}")
    assert (list(texts(tmp_path)), Game.load(f"~/{name}").seed) == ([name], 3)

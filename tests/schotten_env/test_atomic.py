"""Writing files: nothing is lost, and nothing is left behind."""

import os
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


@pytest.fixture(params=["hard links", "no hard links"])
def _any_file_system(request, monkeypatch):
    def refuse(*_):
        raise PermissionError(1, "Operation not permitted")

    if request.param == "no hard links":
        monkeypatch.setattr(os, "link", refuse)


def write_new(path, contents):
    with saving(path, overwrite=False) as file:
        file.write(contents)


@pytest.mark.usefixtures("_any_file_system")
def test_two_writers_of_one_new_name_both_keep_their_work(tmp_path):
    def race():
        with saving(path, overwrite=False, on_saved=places.append) as slow:
            slow.write(b"slow")
            write_new(path, b"quick")

    path, places = tmp_path / "games.jsonl", []
    with pytest.warns(UserWarning, match=r"saved as .*games-2\.jsonl"):
        race()
    assert (texts(tmp_path), places[0].name) == ({"games.jsonl": "quick", "games-2.jsonl": "slow"}, "games-2.jsonl")


@pytest.mark.usefixtures("_any_file_system")
@pytest.mark.parametrize("contents", ["", "old"])
def test_a_name_that_is_taken_is_refused_even_if_its_file_is_empty(tmp_path, contents):
    (tmp_path / "games").write_text(contents)
    with pytest.raises(SchottenError, match="already exists"):
        write_new(tmp_path / "games", b"new")
    with pytest.raises(SchottenError, match="already exists"):
        save_new(b"new", [tmp_path / "games"])
    assert texts(tmp_path) == {"games": contents}


def test_a_new_file_is_whole_from_the_moment_that_it_has_a_name(tmp_path, monkeypatch):
    def link(draft, place, really=os.link):
        assert not place.exists()
        really(draft, place)
        seen.append(place.read_text())

    seen = []
    monkeypatch.setattr(os, "link", link)
    write_new(tmp_path / "games", b"new")
    assert (seen, texts(tmp_path)) == (["new"], {"games": "new"})


@pytest.mark.usefixtures("_any_file_system")
def test_many_writers_at_once_each_get_a_name(tmp_path):
    with ThreadPoolExecutor(16) as pool:
        places = list(pool.map(lambda number: save_new(b"%d" % number, numbered(tmp_path / "game.txt")), range(32)))
    assert texts(tmp_path) == {place.name: str(number) for number, place in enumerate(places)}
    assert len(set(places)) == 32


@pytest.mark.skipif(os.name != "posix", reason="on Windows a temporary file has a name until it is closed")
def test_a_kill_has_nothing_to_leave_and_an_old_draft_is_cleared(tmp_path):
    (tmp_path / ".[a].txt.0123456789ab.partial").write_text("left")
    (tmp_path / ".[a].txt.notes.partial").write_text("mine")
    with saving(tmp_path / "[a].txt") as file:
        file.write(b"new")
        assert len(texts(tmp_path)) == 2
    assert texts(tmp_path) == {"[a].txt": "new", ".[a].txt.notes.partial": "mine"}


def test_the_home_folder_and_the_longest_name(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    name = "x" * (250 if os.name == "posix" else 99)
    Game(3).save(f"~/{name}")
    assert (list(texts(tmp_path)), Game.load(f"~/{name}").seed) == ([name], 3)

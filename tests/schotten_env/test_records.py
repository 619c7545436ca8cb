import contextlib
import errno
import json
import os
import re

import pytest
from folders import DATA
from hypothesis import given, settings
from hypothesis import strategies as st
from recorded_games import random_record

from schotten_env import records
from schotten_env.errors import SchottenError
from schotten_env.records import read_record, read_records, write_records

SAMPLE = DATA / "records-v1.jsonl"
LINES = SAMPLE.read_text(encoding="utf-8").splitlines()
FIELDS = json.loads(LINES[0])


def changed(**fields):
    return json.dumps(FIELDS | fields)


def test_records_come_back_as_written(tmp_path):
    games = [
        random_record(1, ("Zoë", 'a "b"\n\u2028c')),
        random_record(2**64 - 1, tactics=True, expert=True, rounds=2, scoring="publisher", first_player="random"),
    ]
    path = tmp_path / "new földer" / "my games.jsonl"
    write_records(path, iter(games))
    assert list(read_records(path)) == games
    assert read_record(path, 2) == games[1]


def test_a_version_1_file_still_gives_the_same_games():
    games = [record.game() for record in read_records(SAMPLE)]
    assert [(game.winner, game.ending, game.points) for game in games] == [(1, "five", [2, 5]), (1, "five", [2, 5])]


def test_a_version_2_file_starts_at_its_position_and_is_written_as_it_was(tmp_path):
    (record,) = read_records(DATA / "records-v2.jsonl")
    assert record.game(0).to_dict() == read_record(SAMPLE, 2).game(30).to_dict()
    assert record.game().to_dict() == read_record(SAMPLE, 2).game().to_dict()
    write_records(tmp_path / "again.jsonl", [record])
    assert (tmp_path / "again.jsonl").read_bytes() == (DATA / "records-v2.jsonl").read_bytes()


def test_a_version_3_file_has_its_forfeit_and_replaced_moves_and_is_written_as_it_was(tmp_path):
    forfeited, helped = both = list(read_records(DATA / "records-v3.jsonl"))
    end = forfeited.game()
    assert (forfeited.forfeit, end.winner, end.ending) == (1, 0, "forfeit")
    assert not forfeited.up_to(len(forfeited.moves)).game().is_over
    assert (helped.replaced, helped.up_to(5).replaced) == ((3, 7), (3,))
    write_records(tmp_path / "again.jsonl", both)
    assert (tmp_path / "again.jsonl").read_bytes() == (DATA / "records-v3.jsonl").read_bytes()


def test_a_game_from_the_deal_is_written_as_version_1(tmp_path):
    write_records(tmp_path / "games.jsonl", [random_record()])
    assert json.loads((tmp_path / "games.jsonl").read_text())["version"] == 1


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(LINES).encode("utf-8-sig"),
        "\r\n".join(LINES).encode("utf-16"),
        ("\r\n \r\n" + "\r\n\r\n\t".join(LINES) + " \r\n\r\n").encode(),
        "\n".join(LINES).lower().replace("ada", "Ada").replace('"bo"', '"Bo"').replace("@", " ").encode(),
        b"".join((line + "\n").encode("utf-8-sig") for line in LINES),
        re.sub(r"(: \d+)", r"\1.0", "\n".join(LINES)).encode(),
    ],
    ids=["bom", "utf-16", "crlf and blank lines", "lower case", "joined files with boms", "7.0"],
)
def test_files_as_editors_save_them_read_the_same(tmp_path, content):
    (tmp_path / "games.jsonl").write_bytes(content)
    assert list(read_records(tmp_path / "games.jsonl")) == list(read_records(SAMPLE))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (changed(moves=FIELDS["moves"][:2] * 2), "move 3: Illegal move"),
        (changed(moves=[*FIELDS["moves"], "pass"]), f"move {len(FIELDS['moves']) + 1}: .*over"),
        (changed(moves=["R7@12"]), "move 1: .*stone from 1 to 9"),
        (changed(moves=[3]), "list of moves as text"),
        (changed(version=4), "version 4 is unknown"),
        (changed(version=2, forfeit=0), "unknown key 'forfeit'"),
        (changed(version=3, forfeit=0), "nobody can forfeit"),
        (changed(version=3, moves=[], forfeit=1), "the player to move after the last move"),
        (changed(version=3, replaced=3), "'replaced' must be a list"),
        (changed(version=3, replaced=[0]), "each of 'replaced'"),
        (changed(version=3, moves=[], replaced=[1]), "each of 'replaced'"),
        (changed(position={}), "unknown key 'position'"),
        (changed(version=2, position=[]), "'position' must be a position"),
        (changed(version=2, position={"to_move": 0}), "'hands'"),
        (changed(version=True), "'version' must be a whole number"),
        (changed(seed=-1), "seed"),
        (changed(seed=1e18), "'seed' must be a whole number"),
        (changed(seed=None), "'seed' must be a whole number"),
        (changed(players=["alone"]), "two names"),
        (changed(rules={"tactic": True}), "Did you mean 'tactics'"),
        (changed(rules=[]), "'rules' must be an object"),
        (changed(move=[]), "unknown key 'move' in the record. Did you mean 'moves'"),
        ('{"seed": 1, "moves": []}', "has no 'version'"),
        ('{"seed": 1, "seed": 2}', "repeated"),
        ('{"step": 4096}', "not a game record"),
        (LINES[0][:-20], "not valid JSON"),
        (json.dumps(FIELDS, indent=2), "Put each game on one line"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_fault_is_reported_with_file_line_and_cause(tmp_path, line, cause):
    path = tmp_path / "games.jsonl"
    path.write_text(f"{LINES[0]}\n\n{line}\n", encoding="utf-8")
    with pytest.raises(SchottenError, match=rf"games\.jsonl, line 3: .*{cause}"):
        list(read_records(path))


def test_an_empty_file_is_an_error(tmp_path):
    (tmp_path / "games.jsonl").write_bytes(b" \n")
    with pytest.raises(SchottenError, match="empty"):
        list(read_records(tmp_path / "games.jsonl"))


def test_a_file_past_the_size_limit_is_refused(monkeypatch):
    monkeypatch.setattr(records, "MAX_FILE_BYTES", 100)
    with pytest.raises(SchottenError, match="larger than the limit"):
        read_record(SAMPLE)


@pytest.mark.parametrize("number", [0, -1, 3])
def test_a_game_that_is_not_in_the_file(number):
    with pytest.raises(SchottenError, match="Choose one from 1 to 2"):
        read_record(SAMPLE, number)


def test_a_full_disk_keeps_the_old_file(tmp_path, monkeypatch):
    def disk_full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "games.jsonl"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(SchottenError, match=r"games\.jsonl: No space left"):
        write_records(path, read_records(SAMPLE))
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir()] == [(path, b"old")]


@pytest.mark.parametrize("name", ["file/games.jsonl", "."])
def test_a_place_that_cannot_be_written(tmp_path, name):
    (tmp_path / "file").touch()
    with pytest.raises(SchottenError, match="Cannot write"):
        write_records(tmp_path / name, [])


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.sampled_from(FIELDS["moves"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*FIELDS["rules"], "x"]), inner),
    max_leaves=6,
)
ONE_FIELD_CHANGED = st.builds(lambda key, value: changed(**{key: value}).encode(), st.sampled_from([*FIELDS]), VALUES)
BYTES_CHANGED = st.builds(
    lambda at, cut, junk: LINES[1].encode()[:at] + junk + LINES[1].encode()[at + cut :],
    st.integers(0, len(LINES[1])),
    st.integers(0, 9),
    st.binary(max_size=4) | st.text('"{}[],:19e-\\ \n', max_size=4).map(str.encode),
)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(content=st.binary() | ONE_FIELD_CHANGED | BYTES_CHANGED)
def test_any_file_gives_playable_records_or_our_own_error(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "fuzzed.jsonl"
    path.write_bytes(content)
    read = []
    with contextlib.suppress(SchottenError):
        read = list(read_records(path))
    for record in read:
        assert record.game().last_move == (record.moves[-1] if record.moves else None)

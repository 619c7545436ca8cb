import json
import tracemalloc

import numpy as np
import pytest
from folders import DATA
from sample_agents import schotten

import schotten_env
from schotten_env import SchottenError, read_records, write_records
from training import evaluate, write_dataset

ARRAYS = ["observation", "action_mask", "action", "player", "result", "game"]


def recorded(path, games=6, **rules):
    evaluate("random", "noisy:0.5:heuristic", games, record=path, **rules)
    return list(read_records(path))


@pytest.mark.parametrize("view", ["cards", "features"])
@pytest.mark.parametrize("tactics", [False, True])
def test_the_rows_are_the_steps_of_the_environment_in_each_game(tmp_path, view, tactics):
    other = {"expert": True, "rounds": 2, "first_player": "random"} if tactics else {"start": "medium"}
    records = recorded(tmp_path / "a", 24, tactics=tactics) + recorded(tmp_path / "b", tactics=tactics, **other)
    counts = write_dataset([tmp_path / "a", tmp_path / "b"], tmp_path / "out.npz", view)
    with np.load(tmp_path / "out.npz") as file:
        data = dict(file)
    assert list(data) == ARRAYS
    assert counts == {"games": 30, "rows": len(data["game"]), "unfinished": 0, "repeated": 0}
    assert (counts["rows"] > sum(len(record.moves) for record in records)) == (tactics and view == "features")
    assert (np.diff(data["game"]) >= 0).all()
    for number, record in enumerate(records):
        env, rows = schotten_env.env(view=view, **record.rules.to_dict()), np.flatnonzero(data["game"] == number)
        env.reset(options={"position": record.game(0)})
        for row in rows:
            assert env.agent_selection == f"player_{data['player'][row]}"
            for key, array in env.last()[0].items():
                np.testing.assert_array_equal(data[key][row], array, strict=True)
            env.step(data["action"][row])
        assert env.game.to_dict() == record.game().to_dict()
        assert data["result"][rows].tolist() == [env.rewards[f"player_{player}"] for player in data["player"][rows]]


def test_an_unfinished_game_is_left_out_and_keeps_its_number(tmp_path, capsys):
    first, second, *_ = recorded(tmp_path / "all")
    write_records(tmp_path / "some", [first.up_to(0), first, first.up_to(9), second])
    status, out, _ = schotten(capsys, "dataset", tmp_path / "some", "--out", tmp_path / "out.npz")
    assert not status
    assert "Left out as unfinished: 2." in out
    with np.load(tmp_path / "out.npz") as data:
        assert data["game"].tolist() == [1] * len(first.moves) + [3] * len(second.moves)


def test_bad_input_names_its_cause_and_loses_nothing(tmp_path):
    [first, *_], out = recorded(tmp_path / "base"), tmp_path / "out.npz"
    recorded(tmp_path / "tactic", tactics=True)
    write_records(tmp_path / "begun", [first.up_to(3)])
    (tmp_path / "broken").write_text((tmp_path / "base").read_text("utf-8") + "{", "utf-8")
    out.write_bytes(b"earlier")
    for names, target, view, cause in [
        (["base", "tactic"], out, "cards", "tactic, game 1: the base and the tactic game"),
        (["begun"], out, "cards", "needs finished games"),
        (["broken"], out, "cards", "broken, line 7"),
        (["missing"], out, "cards", "no such file"),
        (["base"], out, "text", "'cards', 'features'"),
        (["base"], tmp_path / "base", "cards", "End the dataset's name with .npz"),
    ]:
        with pytest.raises(SchottenError, match=cause):
            write_dataset([tmp_path / name for name in names], target, view)
    assert out.read_bytes() == b"earlier"
    assert next(read_records(tmp_path / "base")) == first


def test_memory_grows_no_faster_than_the_files(tmp_path):
    def peak(count):
        tracemalloc.start()
        try:
            write_dataset(files[:count], tmp_path / "out.npz")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    for seed, file in enumerate(files := [tmp_path / str(number) for number in range(12)]):
        evaluate("random", "noisy:0.5:heuristic", 40, seed, record=file)
    peak(1)
    assert peak(12) - peak(2) < 10 * 2 * files[0].stat().st_size + 2**21  # the arrays grow by 30 MB


def test_a_file_of_version_1_is_what_its_games_give_today(tmp_path):
    write_dataset(DATA / "dataset-v1.jsonl", tmp_path / "out.npz")
    with np.load(DATA / "dataset-v1.npz") as stored, np.load(tmp_path / "out.npz") as fresh:
        assert json.loads(stored.zip.comment) == {"version": 1, "view": "cards", "tactics": False}
        for name in ARRAYS:
            once = stored[name][stored["game"] == 0]  # it holds one game twice
            np.testing.assert_array_equal(once, fresh[name], strict=True)


def test_a_game_is_held_once(tmp_path, capsys):
    evaluate("heuristic", "heuristic", 6, record=tmp_path / "games")
    out = schotten(capsys, "dataset", tmp_path / "games", tmp_path / "games", "--out", tmp_path / "out.npz")[1]
    assert "Games: 3." in out
    assert "Left out as repeated: 9." in out

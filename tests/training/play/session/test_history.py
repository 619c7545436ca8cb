import pytest
from folders import DATA
from recorded_games import random_record

from schotten_env import read_records
from training.play.session.history import History


@pytest.mark.parametrize("expert", [False, True])
def test_every_claim_and_round_of_a_series_is_told(expert):
    record = random_record(tactics=True, rounds=3, expert=expert)
    steps = History(record, viewer=0, reveal=False).steps
    told = [line for step in steps for line in step.outcomes()]
    for name, points in zip(record.players, record.game().points, strict=True):  # a point for each stone
        assert sum(line.startswith(f"{name} claimed") for line in told) == points
    assert [line[:7] for line in told if line.startswith("Round")] == ["Round 1", "Round 2", "Round 3"]
    finished_tables = [step.scene for step in steps if step.new_round]
    assert [(scene.round, scene.stones_held(0) + scene.stones_held(1) >= 3) for scene in finished_tables] == [
        (1, True),
        (2, True),
    ]


def test_only_their_own_player_sees_returned_cards():
    games = (random_record(seed, tactics=True) for seed in range(50))
    record = next(record for record in games if "RECRUITER" in record.moves)
    number, move = next((at, move) for at, move in enumerate(record.moves, 1) if move.startswith("return"))
    player, card = record.game(number - 1).to_move, move.split()[1]
    assert History(record, player, reveal=False).steps[number].move == move
    assert History(record, 1 - player, reveal=True).steps[number].move == move
    for step in History(record, 1 - player, reveal=False).steps[number : number + 2]:
        assert step.move.startswith("return a ")
        assert f"return {card}" not in repr(step)


def test_a_forfeit_and_replaced_moves_are_told():
    forfeited, helped = (History(record, viewer=0) for record in read_records(DATA / "records-v3.jsonl"))
    assert "forfeit" in forfeited.steps[-1].scene.status
    assert [number for number, step in enumerate(helped.steps) if "random move" in str(step.outcomes())] == [3, 7]

import pytest
from puzzles import position
from recorded_games import random_record

from schotten_env.rendering.scene import scene_of
from training.terminal.claims import explain_claim
from training.terminal.replaying import moments_of


@pytest.mark.parametrize(
    ("setup", "words"),
    [
        (
            {"stone_1": ("R7 R8", "G5 B5 Y5")},
            ": R7 R8 R9 (colour run 24) beats G5 B5 Y5 (same value 15).",
        ),
        (
            {"stone_1": ("G9 JOKER", "B1 B5")},
            ": G9 JOKER R9 (same value 27) cannot be beaten. With the cards not yet played, "
            "the best that B1 B5 can become is same colour 15.",
        ),
        (
            {"stone_1": ("R7 R8", "")},
            "the best that the empty side can become is colour run 24, and a tie goes to the side complete first.",
        ),
        (
            {"stone_1": ("G1 B5", "Y1 Y2 Y3", "BLIND")},
            ", where only totals count: G1 B5 R9 (sum 15) beats Y1 Y2 Y3 (sum 6).",
        ),
        (
            {"stone_1": ("R6 R7 R8", "G1 B2 Y3", "MUD")},
            "(colour run 30) cannot be beaten. With the cards not yet played, "
            "the best that G1 B2 Y3 can become is run 10.",
        ),
        ({"stone_1": ("G1 B5", "Y9"), "clan_deck": ""}, "too few cards are left to complete Y9."),
    ],
)
def test_a_claim_is_explained(setup, words):
    game = position("R9", **setup)
    game.play("R9@1")
    explanation = explain_claim(game._states[0], scene_of(game, 0), 0)
    assert explanation.startswith("Player 0 claimed stone 1")
    assert explanation.endswith(words)


def test_a_tie_is_explained():
    game = position("R9", stone_1=("R1 R2 R3", "G1 G2 G3"))
    game.play("R9@2")
    words = "ties with G1 G2 G3 (colour run 6), and was complete first."
    assert explain_claim(game._states[0], scene_of(game, 0), 0).endswith(words)


@pytest.mark.parametrize("expert", [False, True])
def test_every_claim_and_round_of_a_series_is_told(expert):
    record = random_record(tactics=True, rounds=3, expert=expert)
    moments = moments_of(record, viewer=0, reveal=False)
    told = [line for moment in moments for line in moment.outcomes]
    for name, points in zip(record.players, record.game().points, strict=True):  # a point for each stone
        assert sum(line.startswith(f"{name} claimed") for line in told) == points
    assert [line[:7] for line in told if line.startswith("Round")] == ["Round 1", "Round 2", "Round 3"]
    finished_tables = [moment.scene for moment in moments if moment.new_round]
    assert [(scene.round, scene.stones_held(0) + scene.stones_held(1) >= 3) for scene in finished_tables] == [
        (1, True),
        (2, True),
    ]


def test_only_their_own_player_sees_returned_cards():
    games = (random_record(seed, tactics=True) for seed in range(50))
    record = next(record for record in games if "RECRUITER" in record.moves)
    number, move = next((at, move) for at, move in enumerate(record.moves, 1) if move.startswith("return"))
    player, card = record.game(number - 1).to_move, move.split()[1]
    assert moments_of(record, player, reveal=False)[number].move == move
    assert moments_of(record, 1 - player, reveal=True)[number].move == move
    for moment in moments_of(record, 1 - player, reveal=False)[number : number + 2]:
        assert moment.move.startswith("return a ")
        assert f"return {card}" not in repr(moment)

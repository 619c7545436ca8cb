import pytest
from puzzles import position

from schotten_env.rendering.scene import scene_of
from training.play.session.claims import Claim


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
    explanation = Claim.of(scene_of(game, 0), 0).explain(("Player 0", "Player 1"))
    assert explanation.startswith("Player 0 claimed stone 1")
    assert explanation.endswith(words)


def test_a_tie_is_explained():
    game = position("R9", stone_1=("R1 R2 R3", "G1 G2 G3"))
    game.play("R9@2")
    words = "ties with G1 G2 G3 (colour run 6), and was complete first."
    assert Claim.of(scene_of(game, 0), 0).explain(("Player 0", "Player 1")).endswith(words)

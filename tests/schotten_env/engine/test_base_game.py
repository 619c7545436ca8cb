"""The base game and its options, a rule or a ruling to a test."""

import itertools

import pytest
from puzzles import hand_of, held, play, position

from schotten_env import Game, IllegalMove, formation

TOP_RUN = ("R7 R8", "")  # R9 completes it, and nothing beats that


def test_kinds_rank_before_totals():
    weakest_first = ["R9 G9 B8", "R1 G2 B3", "R1 R2 R4", "R1 G1 B1", "R1 R2 R3", "G2 G3 G4"]
    ranked = [formation(cards.split()) for cards in weakest_first]
    assert all(weaker < stronger for weaker, stronger in itertools.pairwise(ranked))


def test_a_turn_plays_claims_and_draws():
    game = play(position("R9 G1", clan_deck="B1 B2", stone_4=TOP_RUN), "R9@4")
    assert (held(game, 0), hand_of(game, 0), game.to_move) == ([4], ["B1", "G1"], 1)


def test_play_goes_on_with_the_deck_empty():
    game = play(position("R1 R2", "G1", clan_deck=""), "R1@1", "G1@1")
    assert (hand_of(game, 0), game.to_move, game.is_over) == (["R2"], 0, False)


def test_a_full_side_and_a_claimed_stone_take_no_card():
    game = position("N1", stone_1=("R1 G2 B4", ""), stone_2=("", "Y7 Y8 Y9"), owners={2: 1})
    assert game.legal_moves() == [f"N1@{stone}" for stone in range(3, 10)]


def test_no_pass_while_a_clan_card_can_be_placed():
    with pytest.raises(IllegalMove):
        position("R1").play("pass")


def test_a_pass_is_a_turn_with_its_claims_and_draw():
    game = position(clan_deck="B1", stone_1=("R7 R8 R9", ""))
    assert game.legal_moves() == ["pass"]
    game.play("pass")
    assert (held(game, 0), hand_of(game, 0)) == ([1], ["B1"])


@pytest.mark.parametrize("first", [0, 1])
def test_a_tie_goes_to_the_first_to_complete_not_the_first_to_claim(first):
    game = play(position("N1", "N2", stone_1=("R1 G2 B6", "G1 B2 Y6"), first={1: first}), "N1@9", "N2@9")
    assert (held(game, first), held(game, 1 - first)) == ([1], [])


def test_completing_a_tie_on_my_turn_does_not_take_it():
    game = play(position("B6", stone_1=("R1 G2", "G1 B2 Y6")), "B6@1")
    assert (held(game, 0), game.claimable(1)) == ([], [0])


def test_a_card_in_my_hand_still_blocks_my_proof():
    assert position("G6", stone_1=("B2 B3 B4", "G4 G5"), discard="G3").claimable(0) == []


def test_a_card_on_the_table_or_discarded_no_longer_blocks():
    assert position(stone_1=("B2 B3 B4", "G4 G5"), stone_9=("", "G6"), discard="G3").claimable(0) == [0]


def test_a_completion_that_only_ties_does_not_block():
    assert position(stone_1=("B4 B5 B6", "G4 G5")).claimable(0) == [0]


def test_a_side_that_cannot_be_completed_loses():
    assert position(clan_deck="G8", stone_1=("R1 G1 B2", "G9")).claimable(0) == [0]


def test_an_incomplete_side_never_claims():
    assert position("R9", stone_1=("R7 R8", "G1 B2 Y4")).claimable(0) == []


def test_every_proved_stone_is_claimed_at_once_wherever_i_played():
    game = position("G7", stone_1=("R1 R2 R3", "G8 G9"), stone_3=("B1 B2 B3", "G5 G6"), discard="G4")
    assert held(play(game, "G7@9"), 0) == [1, 3]


def test_i_claim_only_on_my_own_turn():
    game = play(position("G7", "N1", stone_1=("G8 G9", "R1 R2 R3")), "G7@9")
    assert held(game, 1) == []
    assert held(play(game, "N1@9"), 1) == [1]


@pytest.mark.parametrize(
    ("mine", "ending"), [((4, 5), "adjacent"), ((1, 4, 6, 8), "five"), ((1, 2), "adjacent"), ((1, 4, 9), "unfinished")]
)
def test_three_adjacent_or_any_five_win_before_the_draw(mine, ending):
    game = play(position("R9", stone_3=TOP_RUN, owners=dict.fromkeys(mine, 0)), "R9@3")
    assert game.ending == ending
    assert (game.winner, len(hand_of(game, 0))) == ((None, 1) if ending == "unfinished" else (0, 0))


def test_the_line_of_stones_does_not_wrap():
    assert not play(position("R9", stone_1=TOP_RUN, owners={8: 0, 9: 0}), "R9@1").is_over


@pytest.mark.parametrize(("owners", "winner"), [({1: 0, 2: 1, 4: 1}, 1), ({1: 0}, 0), ({1: 0, 2: 1}, None)])
def test_two_quiet_passes_end_the_round_for_whoever_has_more_stones(owners, winner):
    game = play(position(clan_deck="B1 B2", owners=owners), "pass", "pass")
    assert (game.ending, game.winner) == ("stalemate", winner)
    assert hand_of(game, 1) == []


@pytest.mark.parametrize("expert", [False, True])
def test_a_pass_on_a_turn_that_claims_does_not_count_toward_stalemate(expert):
    game = play(position(clan_deck="", stone_1=("", "R1 R2 R3"), expert=expert), "pass", "pass", "pass")
    assert not game.is_over
    assert play(game, "pass").winner == 1


def test_an_expert_claims_as_the_turn_arrives():
    game = play(position("R9", "N1", stone_4=TOP_RUN, expert=True), "R9@4")
    assert held(game, 0) == []
    assert held(play(game, "N1@4"), 0) == [4]


def test_an_expert_can_win_without_playing():
    game = play(position("N1", stone_3=("", "R7 R8 R9"), owners={1: 1, 2: 1}, expert=True), "N1@9")
    assert game.winner == 1


@pytest.mark.parametrize(("scoring", "points"), [("stones", [3, 4]), ("publisher", [5, 4])])
def test_points_for_a_round(scoring, points):
    owners = {1: 0, 2: 0, 4: 1, 5: 1, 7: 1, 8: 1}
    game = play(position("R9", stone_3=TOP_RUN, owners=owners, scoring=scoring), "R9@3")
    assert (game.points, game.winner) == (points, 0)


@pytest.mark.parametrize(("owners", "points"), [({1: 0, 2: 1, 4: 1}, [1, 5]), ({1: 0, 2: 1}, [1, 1])])
def test_publisher_points_after_a_stalemate(owners, points):
    assert play(position(clan_deck="", owners=owners, scoring="publisher"), "pass", "pass").points == points


@pytest.mark.parametrize(("before", "winner"), [([4, 6], 0), ([3, 6], None), ([2, 6], 1)])
@pytest.mark.filterwarnings("ignore:.* is empty although")
def test_a_series_goes_to_the_higher_total_whoever_wins_the_last_round(before, winner):
    last_round = position("R9", stone_3=TOP_RUN, owners={1: 0, 2: 0}, rounds=2).to_dict()
    game = play(Game.from_dict(last_round | {"points": before, "rounds_played": 1}), "R9@3")
    assert (game.is_over, game.winner) == (True, winner)


@pytest.mark.parametrize("first_player", [0, 1])
def test_the_first_player_alternates(first_player):
    game, openers = Game(seed=0, rounds=3, first_player=first_player), {}
    while not game.is_over:
        openers.setdefault(game.to_dict()["rounds_played"], game.to_move)
        game.play(game.legal_moves()[0])
    assert list(openers.values()) == [first_player, 1 - first_player, first_player]


def test_either_player_may_open_by_lot():
    assert 70 < sum(Game(seed=seed, first_player="random").to_move for seed in range(200)) < 130

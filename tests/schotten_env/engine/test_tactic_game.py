"""The tactic cards, a rule or a ruling to a test."""

import pytest
from puzzles import hand_of, held, play, position, side_of

from schotten_env import Game

SIX_CARDS = "N1 N2 N3 N4 N5 N6"


def cards_offered(game):
    return {move.partition("@")[0] for move in game.legal_moves()}


def only_open(*numbers):
    """Owners for all other stones, such that nobody has won."""
    return {number: number % 2 for number in range(1, 10) if number not in numbers}


def test_hands_start_as_seven_clan_cards():
    deal = Game(seed=0, tactics=True).to_dict()
    assert [len(pile) for pile in [*deal["hands"], deal["clan_deck"], deal["tactic_deck"]]] == [7, 7, 40, 10]
    assert all(len(card) == 2 for hand in deal["hands"] for card in hand)


def test_the_deck_is_asked_for_only_while_both_have_cards():
    game = play(position("R1", "R2", clan_deck="B1 B2", tactic_deck="SPY"), "R1@1")
    assert (game.to_move, game.legal_moves()) == (0, ["draw clan", "draw tactic"])
    play(game, "draw tactic", "R2@1")
    assert (game.to_move, hand_of(game, 0), hand_of(game, 1)) == (0, ["SPY"], ["B1"])


def test_i_may_get_only_one_tactic_card_ahead():
    game = play(position("SPY MUD R1 R2", "SHIELD G1", clan_deck=""), "SPY@1", "G1@1")
    assert cards_offered(game) == {"R1", "R2"}
    assert cards_offered(play(game, "R1@2", "SHIELD@2")) == {"R2", "MUD"}


def test_one_joker_each_even_after_it_is_discarded():
    game = play(position("JOKER JOKER R1", "BANSHEE", clan_deck=""), "JOKER@1", "BANSHEE", "discard JOKER")
    assert cards_offered(game) == {"R1"}


def test_two_jokers_in_hand_are_one_move():
    assert sorted(position("JOKER JOKER").legal_moves()) == [*(f"JOKER@{stone}" for stone in range(1, 10)), "pass"]


def test_a_hand_of_only_tactic_cards_may_pass():
    assert cards_offered(position("SPY BLIND")) == {"pass", "SPY", "BLIND"}


def test_a_full_hand_draws_nothing_after_a_pass():
    hand = "JOKER SPY SHIELD BLIND MUD BANSHEE TRAITOR"
    assert hand_of(play(position(hand), "pass"), 0) == sorted(hand.split())


def test_a_tactic_card_between_passes_averts_stalemate():
    assert not play(position(their_hand="BLIND", clan_deck=""), "pass", "BLIND@1", "pass").is_over


# Troops and proofs.


def test_a_troop_may_equal_a_card_that_lies_elsewhere():
    game = position("JOKER", stone_1=("R7 R8", "G6 G7 G8"), stone_2=("", "R9"))
    assert held(play(game, "JOKER@1"), 0) == [1]


def test_their_troop_is_at_its_best_in_my_proof():
    assert position(clan_deck="G7", stone_1=("R6 R7 R8", "G9 JOKER")).claimable(0) == []
    assert position(clan_deck="G6", stone_1=("R6 R7 R8", "G9 JOKER")).claimable(0) == [0]


def test_unplayed_tactic_cards_never_block_a_proof():
    game = position(their_hand="JOKER SPY MUD BANSHEE", stone_1=("R1 R2 R3", "G8 G9"), discard="G7")
    assert game.claimable(0) == [0]


# Modes.


def test_formations_do_not_count_under_blind_mans_bluff():
    game = position("BLIND", stone_1=("R9 G9 B1", "Y4 Y5 Y6"), stone_2=("R8 G8 B2", "P4 P5 P6"))
    assert held(play(game, "BLIND@1"), 0) == [1]
    assert game.claimable(1) == [1]


def test_a_blind_proof_is_by_totals_too():
    assert position(stone_1=("R9 G8 B2", "Y1", "BLIND")).claimable(0) == [0]
    assert position(stone_1=("R6 R7 R5", "Y1", "BLIND")).claimable(0) == []


def test_mud_fight_adds_room_on_its_own_stone_only():
    game = position("N1", stone_1=("R1 G2 B4", "", "MUD"), stone_2=("R2 G3 B6", ""))
    assert {"N1@1", "N1@2"} & set(game.legal_moves()) == {"N1@1"}


def test_mud_fight_does_not_delay_claims_elsewhere():
    assert position(stone_1=("G7 G8 G9", "", "MUD"), stone_2=("R7 R8 R9", "")).claimable(0) == [1]


def test_the_fourth_place_under_mud_fight_forbids_a_pass():
    table = {"stone_2": ("R2 G3 B6", ""), "owners": only_open(1, 2)}
    assert position("N1", stone_1=("R1 G2 B4", "", "MUD"), **table).legal_moves() == ["N1@1"]
    assert position("N1", stone_1=("R1 G2 B4 Y9", "", "MUD"), **table).legal_moves() == ["pass"]


def test_a_proof_under_mud_fight_reckons_with_their_fourth_card():
    table = {"stone_1": ("R1 R2 R3 R4", "G5 G6 G7", "MUD")}
    assert position(discard="G4", **table).claimable(0) == []
    assert position(discard="G4 G8", **table).claimable(0) == [0]


def test_both_modes_may_share_a_stone():
    game = position("MUD Y9", "BLIND", clan_deck="", stone_1=("R9 G9 B1", "P1 P2 P3"))
    assert held(play(game, "MUD@1", "BLIND@1", "Y9@1"), 0) == [1]


def test_a_mode_goes_on_a_full_stone_but_not_a_claimed_one():
    game = position("MUD", stone_1=("R1 G2 B4", "Y7 Y8 Y9"), owners=only_open(1))
    assert sorted(game.legal_moves()) == ["MUD@1", "pass"]


def test_mud_fight_undoes_completing_first():
    game = position("MUD N5", "P5 P9", clan_deck="", stone_1=("R1 G2 B8", "G1 B2 Y8"))
    play(game, "MUD@1", "P5@1", "N5@1", "P9@9")
    assert (held(game, 0), held(game, 1)) == ([], [1])


# Ruses.


@pytest.mark.parametrize("ruse", ["STRATEGIST", "BANSHEE", "TRAITOR"])
def test_ruses_reach_neither_claimed_stones_nor_modes(ruse):
    game = position(ruse, stone_1=("R7 R8 R9", "G1"), stone_2=("", "", "BLIND MUD"), owners={1: 0})
    assert game.legal_moves() == ["pass"]


def test_strategist_moves_my_card_to_another_stone_with_room_or_discards_it():
    table = {"stone_1": ("SPY", "SHIELD"), "stone_2": ("R1 G2 B4", ""), "owners": only_open(1, 2, 3)}
    game = play(position("STRATEGIST", **table), "STRATEGIST")
    assert [move for move in game.legal_moves() if "SPY" in move] == ["move SPY@3", "discard SPY"]
    assert not any("SHIELD" in move for move in game.legal_moves())


def test_a_ruse_is_discarded_at_once_and_claims_wait_for_its_effect():
    game = play(position("STRATEGIST", stone_1=("R7 R8 R9", ""), stone_2=("G9 B9", "Y1 P2 N4")), "STRATEGIST")
    assert "STRATEGIST" in game.to_dict()["discard"]
    assert held(game, 0) == []
    assert held(play(game, "move R9@2"), 0) == [2]


def test_a_choice_is_asked_even_when_it_has_one_answer():
    assert play(position("BANSHEE", stone_1=("", "G1")), "BANSHEE").legal_moves() == ["discard G1"]


def test_a_banished_card_is_gone_for_proofs():
    game = position("BANSHEE", stone_1=("R1 R2 R3", "G7 G8 G9"))
    assert held(play(game, "BANSHEE", "discard G8"), 0) == [1]


def test_a_side_that_loses_a_card_is_no_longer_first():
    game = position("BANSHEE", "N8", stone_1=("R1 G3 B8", "G1 B3 Y8"), first={1: 1})
    play(game, "BANSHEE", "discard Y8", "N8@1")
    assert (held(game, 1), game.claimable(0)) == ([], [0])


def test_traitor_takes_clan_cards_only_and_needs_room():
    assert position("TRAITOR", stone_1=("", "SPY")).legal_moves() == ["pass"]
    assert position("TRAITOR", stone_1=("R1 G2 B4", "N9"), owners=only_open(1)).legal_moves() == ["pass"]


def test_traitor_may_keep_the_card_on_its_stone():
    game = play(position("TRAITOR", stone_1=("R7 R8", "R9 G9 B9")), "TRAITOR", "move R9@1")
    assert (side_of(game, 1, 1), held(game, 0)) == (["B9", "G9"], [1])


def test_traitor_reopens_the_side_it_robs():
    game = play(position("TRAITOR", "N1", stone_1=("", "R7 R8 R9")), "TRAITOR", "move R9@2")
    assert game.to_dict()["stones"][0]["first_complete"] is None
    assert game.claimable(1) == []
    assert "N1@1" in game.legal_moves()


def test_recruiter_draws_all_three_one_at_a_time_before_returning_any():
    game = play(position(f"RECRUITER {SIX_CARDS}", clan_deck="B1 B2 B3", tactic_deck="SPY MUD"), "RECRUITER")
    for deck, card in [("clan", "B1"), ("tactic", "SPY"), ("clan", "B2")]:
        assert game.legal_moves() == ["draw clan", "draw tactic"]
        assert card in hand_of(play(game, f"draw {deck}"), 0)
    assert sorted(game.legal_moves()) == [f"return {card}" for card in hand_of(game, 0)]
    after = play(game, "return SPY", "return N1").to_dict()
    assert (after["clan_deck"], after["tactic_deck"], after["to_move"]) == (["B3", "N1"], ["MUD", "SPY"], 1)


def test_recruiter_puts_the_second_card_under_the_first():
    game = play(position(f"RECRUITER {SIX_CARDS}", clan_deck="B1 B2 B3 B4"), "RECRUITER", "return N2", "return N1")
    assert game.to_dict()["clan_deck"] == ["B4", "N2", "N1"]


def test_recruiter_stops_at_empty_decks_still_returns_two_and_then_draws_one():
    game = play(position(f"RECRUITER {SIX_CARDS}", clan_deck="B1"), "RECRUITER", "return N1", "return N2")
    assert hand_of(game, 0) == ["B1", "N1", "N3", "N4", "N5", "N6"]
    assert game.to_dict()["clan_deck"] == ["N2"]


def test_recruiter_needs_a_card_in_a_deck():
    assert position("RECRUITER", clan_deck="").legal_moves() == ["pass"]


# Puzzles that play cannot reach.


def test_recruiter_returns_one_card_from_a_hand_of_one():
    game = play(position("RECRUITER", clan_deck="B1"), "RECRUITER", "return B1")
    assert (game.to_move, hand_of(game, 0)) == (1, ["B1"])


def test_two_jokers_on_one_side_both_count_and_leave_one_at_a_time():
    game = position("BANSHEE", stone_1=("", "JOKER JOKER R9"))
    assert game.claimable(1) == [0]
    assert play(game, "BANSHEE").legal_moves() == ["discard R9", "discard JOKER"]
    assert side_of(play(game, "discard JOKER"), 1, 1) == ["JOKER", "R9"]


def test_of_two_jokers_on_different_stones_a_ruse_takes_the_earlier():
    game = play(position("BANSHEE", stone_2=("", "JOKER"), stone_5=("", "JOKER")), "BANSHEE", "discard JOKER")
    assert (side_of(game, 1, 2), side_of(game, 1, 5)) == ([], ["JOKER"])


def test_a_troop_in_a_puzzle_counts_as_played():
    assert position("JOKER", stone_1=("JOKER", "SPY")).legal_moves() == ["pass"]
    assert position("MUD", stone_1=("SPY", "")).legal_moves() == ["pass"]

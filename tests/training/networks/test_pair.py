"""What only training and search use of the pair network: the critic's features, and the belief head."""

import numpy as np
import pytest
import torch
from puzzles import position

import schotten_env
import training
from schotten_env.core.notation import parse_card
from schotten_env.engine.layout import HIDDEN_SIZE
from training.networks.pair.belief import Belief, belief_loss

FILLER = ["N1", "N2", "N4", "N5", "P1", "P2", "P4", "P5", "Y1", "Y2", "Y8", "Y9"]


def encoded(game):
    env = schotten_env.env(**game.rules.to_dict())
    env.reset(options={"position": game})
    policy = training.load_agent("champion-v1", **game.rules.to_dict()).policy
    return policy.encode(*(array[None] for array in (*game.observe(0).values(), env.state()[-HIDDEN_SIZE:]))).per_game


def colour_run_chances(player, their_hand="B1", depth=None):
    """For both horizons, at a stone where R9 completes the player's colour run. It lies at `depth` in the deck."""
    deck = [*FILLER[: depth - 1], "R9", *FILLER[depth - 1 :]] if depth else FILLER
    sides = ("", "R7 R8") if player else ("R7 R8", "")
    stone = encoded(position("G1", their_hand, clan_deck=" ".join(deck), stone_4=sides))["critic_features"][0, 3]
    return [stone[13 * horizon + 6 + 5 * player].item() for horizon in range(2)]


@pytest.mark.parametrize(
    ("player", "depth", "chances"),
    [
        (0, 1, [1, 1]),  # the mover draws first
        (0, 2, [0, 0]),
        (0, 3, [0.12, 1]),
        (0, 9, [0.12, 1]),
        (0, 11, [0.12, 0.45]),
        (1, 1, [0, 0]),
        (1, 2, [1, 1]),
        (1, 10, [0.12, 1]),
        (1, 12, [0.12, 0.45]),
    ],
)
def test_the_critic_knows_who_will_draw_a_card_and_how_soon(player, depth, chances):
    assert colour_run_chances(player, depth=depth) == pytest.approx(chances)


def test_the_critic_knows_the_other_hand():
    assert [colour_run_chances(player, their_hand="R9") for player in range(2)] == [[0, 0], [1, 1]]


def test_the_critic_knows_their_tactic_cards_and_the_next_one():
    stones = encoded(position("R1", "JOKER JOKER MUD", tactic_deck="SPY BLIND"))["critic_features"][0]
    held, on_top = [2, 0, 0, 0, 1, 0, 0, 0, 0], [0, 1, 0, 0, 0, 0, 0, 0, 0]
    assert stones[:, 26:].tolist() == [held + on_top] * 9


def test_the_belief_head_reads_their_sides_and_learns_where_the_unseen_cards_are():
    inputs = encoded(position("R1", "G2 G3", clan_deck="B4", stone_2=("Y5", "P6")))
    assert inputs["belief_inputs"][0].nonzero().tolist() == [[1, parse_card("P6")]]
    targets = {card: target for card, target in enumerate(inputs["belief_targets"][0].tolist()) if target}
    assert targets == {parse_card("G2"): 1, parse_card("G3"): 1, parse_card("B4"): -1}


@pytest.mark.parametrize(
    ("relation", "relatives"),
    list(enumerate(["G4 G6", "G3 G7", "G1 G2 G3 G4 G5 G6 G7 G8 G9", "R5 G5 B5 Y5 P5 N5"])),
)
def test_a_played_card_hints_at_its_relatives(relation, relatives):
    hints, their_sides = torch.zeros(1, 9, 5), torch.zeros(1, 9, 54)
    hints[0, 2, relation] = their_sides[0, 2, parse_card("G5")] = 1
    logits = Belief(4)(hints, torch.zeros(1, 9), their_sides)[0]
    assert logits.tolist() == [card in map(parse_card, relatives.split()) for card in range(54)]


def test_a_blind_guess_of_the_hand_costs_nothing_and_a_right_one_gains():
    truth = torch.tensor([[1, -1, -1, -1, 0]])
    assert belief_loss(torch.zeros(1, 5), truth).item() == pytest.approx(0, abs=1e-6)
    assert belief_loss(torch.tensor([[50.0, 0, 0, 0, 99]]), truth).item() == pytest.approx(-np.log(4))


def test_the_guess_that_search_uses_beats_a_blind_one_in_the_champions_own_games():
    agent, batch = training.load_agent("champion-v1"), schotten_env.BatchEnv(200, seed=0)
    for _ in range(24):
        batch.step(agent.act_batch(batch.observe()))
    held, depth = np.split(batch.state()[:, -HIDDEN_SIZE:], 2, axis=1)
    logits = agent.policy.guess_hand(*batch.observe().values())
    assert belief_loss(torch.from_numpy(logits), torch.from_numpy(held - np.sign(depth))[:, :54]).mean() < -0.02

"""Formations and proofs, against brute force."""

import itertools
import random

import pytest
from puzzles import position
from referee import Referee
from referee_formations import CLAN, KINDS, TROOPS, completions, strength

from schotten_env import formation
from schotten_env.core.notation import parse_card
from schotten_env.engine import calls
from schotten_env.engine.bits import set_of
from schotten_env.engine.cards import SECOND_JOKER
from schotten_env.engine.formations import IMPOSSIBLE, KIND_STEP

ALL_TROOPS = ["JOKER", *TROOPS]


def assert_judged_alike(cards, blind=False):
    ours, (kind, total) = formation(list(cards), blind=blind), strength(cards, blind)
    assert (ours.kind, ours.total) == (KINDS[kind], total), cards
    return ours.kind


def promising_clan_cards(dice):
    """The clan cards, with some that go together in front: a uniform side is nearly always a mere sum."""
    colours, low = dice.sample("RGBYPN", dice.choice([1, 2, 6])), dice.randint(1, 9)
    values = range(low, low + dice.choice([1, 4, 5, 9]))
    return sorted(dice.sample(CLAN, len(CLAN)), key=lambda card: card[0] not in colours or int(card[1]) not in values)


def random_side(dice, size, troops, taken=()):
    side = [troops.pop() for _ in range(min(size, len(troops), dice.choice([0, 0, 1, 1, 2, 3])))]
    return side + [card for card in promising_clan_cards(dice) if card not in taken][: size - len(side)]


def word(cards):
    return set_of([parse_card(card) for card in cards] + [SECOND_JOKER] * (cards.count("JOKER") == 2))


def test_every_three_card_formation():
    assert {assert_judged_alike(cards) for cards in itertools.combinations(CLAN + ALL_TROOPS, 3)} == set(KINDS)


@pytest.mark.parametrize("troops", range(5))
def test_every_four_card_formation_of_two_colours(troops):
    two_colours = [card for card in CLAN if card[0] in "RN"]
    for clan in itertools.combinations(two_colours, 4 - troops):
        for chosen in itertools.combinations(ALL_TROOPS, troops):
            assert_judged_alike(clan + chosen)


def test_sampled_formations_compare_as_the_referee_says():
    dice, kinds = random.Random(0), set()
    for _ in range(2000):
        size, blind = dice.choice([3, 4]), dice.random() < 0.2
        one, other = (random_side(dice, size, dice.sample(ALL_TROOPS, 4)) for _ in range(2))
        kinds.add((size, assert_judged_alike(one, blind)))
        ours = formation(one, blind=blind), formation(other, blind=blind)
        theirs = strength(one, blind), strength(other, blind)
        assert (ours[0] < ours[1], ours[0] == ours[1]) == (theirs[0] < theirs[1], theirs[0] == theirs[1])
    assert kinds == set(itertools.product([3, 4], KINDS))


def test_the_best_completion_is_exact():
    dice, kinds = random.Random(1), set()
    for _ in range(4000):
        size, blind = dice.choice([3, 4]), dice.random() < 0.15
        side = random_side(dice, dice.randint(0, size), dice.sample(ALL_TROOPS, 4))
        supply = [card for card in promising_clan_cards(dice) if card not in side][: dice.randint(0, 11)]
        kind, total = max(completions(side, size, supply, blind), default=(0, IMPOSSIBLE))
        assert calls.strength(word(side), size, blind, word(supply)) == kind * KIND_STEP + total, (side, supply)
        kinds.add(kind)
    assert len(kinds) == len(KINDS)


@pytest.mark.parametrize("modes", ["", "MUD", "BLIND", "BLIND MUD"])
def test_proofs_in_sparse_positions(modes):
    dice, size, verdicts = random.Random(2), 3 + ("MUD" in modes), []
    for _ in range(400):
        troops = dice.sample(ALL_TROOPS, 4)
        mine = random_side(dice, size, troops)
        theirs = random_side(dice, dice.randint(0, size), troops, taken=mine)
        unplayed = dice.sample([card for card in CLAN if card not in mine + theirs], dice.randint(0, 15))
        game = position(
            *(" ".join(unplayed[start::3]) for start in range(2)),
            clan_deck=" ".join(unplayed[2::3]),
            tactic_deck=" ".join(troops),
            stone_5=(" ".join(mine), " ".join(theirs), modes),
            first={5: dice.randrange(2) if len(theirs) == size else 0},
        )
        referee = Referee(game.to_dict())
        assert [game.claimable(0), game.claimable(1)] == [referee.claimable(0), referee.claimable(1)], game.to_dict()
        verdicts.append(bool(game.claimable(0)))
    assert 50 < sum(verdicts) < 350


@pytest.mark.parametrize(
    ("cards", "kind", "total"),
    [
        ("G6 G4 G5", "colour_run", 15),
        ("R2 G2 N2", "same_value", 6),
        ("R8 R9 R1", "same_colour", 18),  # runs do not wrap
        ("R9 G1 B2", "sum", 12),
        ("Y3 P5 N4", "run", 12),
        ("B5 B6 JOKER", "colour_run", 18),
        ("B5 B6 SPY", "colour_run", 18),
        ("B7 SPY G7", "same_value", 21),  # the Spy repeats a card of its own side
        ("B7 SPY B2", "same_colour", 16),
        ("P2 P3 SHIELD", "colour_run", 6),
        ("P4 N4 SHIELD", "sum", 11),
        ("JOKER JOKER N1", "colour_run", 6),
        ("JOKER JOKER SPY SHIELD", "same_colour", 28),
        ("R1 R2 R3 G4", "run", 10),  # under Mud Fight a formation uses all four
        ("R5 G5 B5 B6", "sum", 21),
    ],
)
def test_named_formations(cards, kind, total):
    found = formation(cards.split())
    assert (found.kind, found.total) == (kind, total)

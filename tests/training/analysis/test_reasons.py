import itertools
import random

import pytest
from puzzles import position
from recorded_games import random_record

from schotten_env import Game, formation
from training.analysis.reasons import reasons


def effects(game, better, played):
    return [(each["stone"] + 1, each["effect"]) for each in reasons(game, [better], [played])]


@pytest.mark.parametrize("expert", [False, True])
def test_a_move_wins_a_stone_or_leaves_it_open(expert):
    game = position("R9 B1", "Y1 Y2", stone_3=("R7 R8", "G1"), expert=expert)
    assert effects(game, "R9@3", "B1@1") == [(3, "claims"), (1, None)]
    assert effects(game, "B1@1", "R9@3") == [(3, "leaves"), (1, None)]


def test_a_move_saves_a_stone_or_gives_it_up():
    game = position("B1 B2", "Y1 Y2", stone_3=("R7 R8", "G5 B5 Y5"))
    assert effects(game, "B1@1", "B1@3") == [(3, "saves"), (1, None)]
    assert effects(game, "B1@3", "B1@1") == [(3, "gives up"), (1, None)]


def kinds(side):
    return [each["kind"] for each in side["prospects"]]


def test_the_formations_left_go_by_what_the_mover_sees():
    game = position("B1 G3 G6 R2", "R9 Y2", stone_3=("R7 R8", "G4 G5"), stone_9=("R6", ""))
    first, third = reasons(game, ["B1@1"], ["B1@3"])
    mine, theirs = third["better"]
    assert mine["prospects"][0] == {"kind": "colour_run", "total": 24, "ways": 1, "examples": [("R9",)], "held": []}
    assert (mine["prospects"][1]["ways"], mine["prospects"][1]["held"]) == (5, ["R2"])
    assert kinds(theirs) == ["same_colour", "run", "sum"]
    assert (kinds(third["played"][0]), third["played"][0]["is_complete"]) == (["sum"], True)
    assert (first["better"][0]["cards"], first["played"][0]["cards"]) == (["B1"], [])


@pytest.mark.parametrize(("deck", "best"), [("", "sum"), ("B2", "same_value")])
def test_a_card_of_the_other_hand_counts_only_while_it_could_be_in_the_deck(deck, best):
    game = position("G9 B1", "Y9 Y2", clan_deck=deck, stone_3=("R9", ""))
    assert kinds(reasons(game, ["G9@3"], ["G9@4"])[0]["better"][0])[0] == best


def test_a_side_counts_on_no_more_cards_than_its_player_will_draw():
    game = position("R9 B1 B3", "Y9 G9 Y2", clan_deck="N2 N4")
    assert kinds(reasons(game, ["R9@3"], ["R9@4"])[0]["better"][0]) == ["sum"]


@pytest.mark.parametrize(("deck", "best"), [(["R9"], "colour_run"), (["N1", "R9"], "run")])
def test_a_buried_card_counts_for_the_player_who_will_draw_it(deck, best):
    table = position("R8 G9", "Y1 Y2", clan_deck=" ".join(deck), stone_1=("R7", ""), tactics=True).to_dict()
    game = Game.from_dict(table | {"buried": [[1, 0], [0, 0]]})
    assert kinds(reasons(game, ["R8@1"], ["R8@2"])[0]["better"][0])[0] == best


def test_a_stone_that_is_won_by_proof_names_the_cards_that_prove_it():
    game = position("G6 B1", "Y1 Y2", stone_2=("R5 B5 Y5", "G4 G5"), stone_9=("G3", ""))
    won = reasons(game, ["G6@7"], ["B1@7"])[0]
    assert (won["stone"], won["effect"], won["proof"]) == (1, "claims", ["G6", "G3"])


@pytest.mark.parametrize("tactics", [False, True])
def test_every_formation_that_a_side_can_make_is_made_of_cards_that_its_player_could_get(tactics):
    dice, checked = random.Random(0), 0
    for seed in range(60):
        record = random_record(seed, tactics=tactics)
        for made in range(len(record.moves))[-12::2]:
            game = record.game(made)
            if game.phase != "play":
                continue
            table, mover = game.to_dict(), game.to_move
            deck = table["clan_deck"]
            hands = [{*table["hands"][player]} for player in (mover, 1 - mover)]
            unseen = hands[1] | {*deck}
            moves = {"better": dice.choice(game.legal_moves()), "played": record.moves[made]}
            found = reasons(game, *zip(moves.values()))
            assert found == reasons(game.determinize(mover, seed), *zip(moves.values()))
            for reason, key, own in itertools.product(found, moves, (0, 1)):
                side, stone = reason[key][own], table["stones"][reason["stone"]]
                blind = "BLIND" in stone["modes"] or moves[key] == f"BLIND@{reason['stone'] + 1}"
                for prospect in side["prospects"]:
                    for added in prospect["examples"]:
                        checked += bool(added) and not deck
                        assert formation([*side["cards"], *added], blind).kind == prospect["kind"]
                        assert {*added} <= (unseen if own else hands[0] | unseen) - {moves[key][:2]}
                        assert own or len({*added} - hands[0]) <= len(deck)
    assert checked > 100

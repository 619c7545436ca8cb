"""Finding the move in an answer, and never guessing."""

import pytest
from moments import MAIN_RULES, moments, rules_id

from schotten_env import Game, IllegalMove, describe, move_text
from schotten_env.text.answers import MAX_ANSWER, find_move

STONES = [{"sides": [["G4"], []]}, {"sides": [[], ["B8"]]}] + [{"sides": [[], []]}] * 7


def position(*moves):
    hand = ["G3", "R7", "R8", "SPY", "STRATEGIST", "BANSHEE", "TRAITOR", "RECRUITER", "SHIELD", "BLIND", "MUD"]
    hands = [hand, ["?"] * 7]
    game = Game.from_dict({"rules": {"tactics": True}, "to_move": 0, "hands": hands, "stones": STONES})
    for move in moves:
        game.play(move)
    return game.observe(0)


@pytest.mark.parametrize(
    "answer",
    [
        "G3@1",
        " g3 1\n",
        "G3@1.",
        "Play G3 on stone 1",
        "I will play the green 3 on stone #1!",
        "green three to the first stone",
        "I put the 3 of green on my side of stone one.",
        "G3 (green 3) -> 1",
        "**G3@1**",
        "`G3 @ 1`",
        "```text\nG3@1\n```",
        '{"reason": "R7@3 is slower", "move": "G3@1"}',
        "R7@3 is fine too.\n$\\boxed{\\text{G3@1}}$",
        "<think>Move: R7@3. Or R8@3?</think>G3@1",
        "R7@3 and R8@3 can wait. <answer>G3@1</answer>",
        "I considered R7@3 and R8@4.\n\n**Move:** G3@1",
        "Options:\n1. R7@3\n2. G3@1\n\nI choose G3@1.",
        "- R7@3: starts a run\n- G3@1: extends one\n\nG3@1",
        "## Analysis\nI could play R7@3.\n## Move\nG3@1\nIt extends my run.",
        "R7@3 is tempting, but I'll play G3@1.",
        "R7@3 is tempting. Play G3 on stone 1.",
        "R7@3 is possible, but G3@1 is best.",
        "I thought about R7@3, but my move is G3@1.",
        "I have G4 on stone 1 and they have B8 on stone 2, so G3 on stone 1 keeps a run open.",
        "G3@1 builds on the G4 on stone 1.",
        "G3@1, because they may answer B9@2.",
        "Not R7@3: G3@1.",
        "G3@1 instead of R7@3",
        "If I play R7@3, they block it. So I play G3@1.",
        "Move: G3@1\nThis prepares R7@3.",
        "Move: R7@3\nWait, that is weak. Move: G3@1",
        "Move: R7@3\nFinal answer: G3@1",
        "I keep the Banshee for later and play G3@1.",
        "I cannot pass. G3@1 it is.",
        "At first glance, the best move is R7@3. However, it wastes a card.\n\nMove: G3@1",
        "Option 1:\nMove: R7@3\nIt is slow.\n\nMove: G3@1",
        "Final answer: R7@3\n\nThat is a mistake. Let me redo it.\n\nMove: G3@1",
        "G3@1 is my pick. Next turn I will play R7@3.",
        "The strongest play here is G3@1. If they block, I will play R7@3.",
        "I would play R7@3, but it is too risky. G3@1 is safer.",
        "I want to play R7@3 eventually. For now, G3@1 keeps things flexible.",
        "Move: R7@3\n\nOops, I changed my mind. I'll play G3@1.",
        "The Banshee is best saved for later. G3@1 builds my run.",
        "### Move\nG3@1",
        "Move: G3@1\n\nI also considered R7@3.",
        "Move: G3@1 - 1 more needed for the run",
        "On stone 1, I play G3.",
        '{"card": "G3", "stone": 1}',
        "我的选择是G3@1",
        "The Traitor is a threat.\nG3@1\nG3@1",
    ],
)
def test_an_ordinary_answer_is_read(answer):
    assert move_text(find_move(answer, position())) == "G3@1"


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        ("", "does not say"),
        ("I am not sure.", "does not say"),
        ("Play G3.", "does not say"),
        ("Don't play G3@1.", "does not say"),
        ("G3@1 would be a mistake.", "does not say"),
        ("The Banshee looks dangerous.", "does not say"),
        ("<think>I play G3@1", "does not say"),
        ("I play G3@1. Actually, the red seven is better.", "does not say"),
        ("Move: G3@1\n\nThis is strong; actually, it sets up R7@3 well.", "does not say"),
        ("Move: R7@3\n\nSorry, I meant G3@1.", "does not say"),
        ("Let me analyse the candidates.\n\n1. R7@3 builds toward a run, and", "does not say"),
        ("I choose G3@1.\n\nRunner-up:\nR7@3", "ambiguous"),
        ("I play G3@1.\n\nNext move: R7@3", "ambiguous"),
        ("My first thought: the best move is R7@3. But after more analysis I will play G3@1.", "ambiguous"),
        ("G3@1 or R7@3", "could mean G3@1 or R7@3"),
        ("Move: G3@1, R7@3", "ambiguous"),
        ("G3@1\nR7@3", "ambiguous"),
        ("- G3@1\n- R7@3", "ambiguous"),
        ("G3@1 is good. R7@3 is good.", "ambiguous"),
        ("I play G3@1. R7@3 might be even better.", "ambiguous"),
        ("Move: G3@1\nMove: R7@3", "ambiguous"),
        ("Play G3 on stone 1 or 2", "ambiguous"),
        ("G3 or R7 on stone 4", "ambiguous"),
        ("B9@1 or G3@1", "ambiguous"),
        ("G3@1 is one idea.\nMove: B9@1", "B9 is not in your hand"),
        ("G3@1 is one idea, but I play X9@1", "X9@1 is not a move"),
        ("G3@10", "G3@10 is not a move"),
        ("I pass.", "you may pass only"),
        ("draw clan", "it is time to play a card"),
        pytest.param("G3@1 " * MAX_ANSWER, "longer than 100,000", id="long"),
    ],
)
def test_any_other_is_told_why(answer, why):
    with pytest.raises(IllegalMove, match=why):
        find_move(answer, position())


RECRUITED = ("RECRUITER", "draw clan", "draw clan", "draw clan")


@pytest.mark.parametrize(
    ("before", "answer", "move"),
    [
        ((), "I play the Shield-Bearer on stone 2.", "SHIELD@2"),
        ((), "Blind-Man\u2019s Bluff on stone 2", "BLIND@2"),
        ((), "**Mud Fight** at stone 1", "MUD@1"),
        ((), "Their B8 on stone 2 is a threat, so I'll use the Banshee.", "BANSHEE"),
        (("STRATEGIST",), "Move G4 from stone 1 to stone 5.", "move G4@5"),
        (("STRATEGIST",), "I move the G4 on stone 1 to stone 5", "move G4@5"),
        (("STRATEGIST",), "Move: G4@5", "move G4@5"),
        (("STRATEGIST",), "I will discard my G4 on stone 1.", "discard G4"),
        (("TRAITOR",), "Take B8 to my side of stone 2.", "move B8@2"),
        (("BANSHEE",), "My G4 is safe. I discard their blue 8.", "discard B8"),
        (("TRAITOR",), "I'll take the B8 on stone 2 and move it to stone 1.", "move B8@1"),
        ((), "Play SPY as R7 on stone 3", "SPY@3"),
        (("BANSHEE",), "I use the Banshee to discard B8.", "discard B8"),
        (("BANSHEE",), "Move: discard B8@2", "discard B8"),
        (RECRUITED, "R7 is my best card. G3 is useless, so it goes back.", None),
        (("RECRUITER",), "I'd draw tactic normally, but my hand needs clan cards.", None),
        (("BANSHEE",), "B8", "discard B8"),
        (("RECRUITER",), "The clan deck is large. I draw a tactic card.", "draw tactic"),
        (("RECRUITER",), "Draw from the clan deck", "draw clan"),
        (RECRUITED, "I keep R7 and R8, and put back G3.", "return G3"),
        (RECRUITED, "Move: return the Traitor", "return TRAITOR"),
        (RECRUITED, "I keep R7.", None),
        (RECRUITED, "Return R7 and G3.", None),
        (RECRUITED, "I play R7 on stone 3.", None),
        (("BANSHEE",), "move B8@3", None),
        (("RECRUITER",), "clan or tactic", None),
    ],
)
def test_the_decisions_of_the_tactic_game_are_read_in_words(before, answer, move):
    obs = position(*before)
    if move:
        assert move_text(find_move(answer, obs)) == move
    else:
        with pytest.raises(IllegalMove):
            find_move(answer, obs)


@pytest.mark.parametrize("rules", MAIN_RULES[::3], ids=rules_id)
def test_any_legal_move_is_found_after_another_and_an_echo_is_not(rules):
    for game in (game for game in moments(rules) if not game.is_over):
        obs, moves = game.observe(game.to_move), game.legal_moves()
        for move in moves[:: len(moves) // 3 + 1]:
            for form in ("Maybe {other}?\n**Move: {move}**", "I looked at {other}. My answer is {move}.", "`{move}`."):
                assert move_text(find_move(form.format(move=move, other=moves[-1]), obs)) == move
        if len(moves) > 1:
            with pytest.raises(IllegalMove):
                find_move(describe(obs), obs)


def test_a_move_that_the_mask_leaves_out_is_refused():
    obs = position()
    obs["action_mask"][find_move("G3@1", obs)] = 0
    with pytest.raises(IllegalMove, match="G3@1 is not among the legal moves"):
        find_move("G3@1", obs)

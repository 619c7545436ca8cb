"""An answer's last line gives its move, and nothing else does."""

import random

import pytest
from moments import MAIN_RULES, moments, rules_id

from schotten_env import Game, IllegalMove, describe, move_text
from schotten_env.text.answers import MAX_ANSWER, find_move

STONES = [{"sides": [["G4"], []]}, {"sides": [[], ["B8"]]}] + [{"sides": [[], []]}] * 7


def position(*moves):
    hand = ["G3", "R7", "R3", "SPY", "STRATEGIST", "BANSHEE", "TRAITOR", "RECRUITER", "SHIELD", "BLIND", "MUD"]
    hands = [hand, ["?"] * 7]
    game = Game.from_dict({"rules": {"tactics": True}, "to_move": 0, "hands": hands, "stones": STONES})
    for move in moves:
        game.play(move)
    return game.observe(0)


LAST_LINES = [
    "R7@2",
    " r7 2\n",
    "R7@2.",
    "**R7@2**",
    "`R7 @ 2`",
    "```text\nR7@2\n```",
    "Move: R7@2 (red flush).",
    "Move: R7 2",
    "Move: <b>R7@2</b>",
    "**Move:** R7@2",
    "### MOVE : r 7 @ 2",
    "> Move: [R7@2]",
    "Move: play R7@2",
    "Move: R7@2\r\n\r\n",
    "\uff2d\uff4f\uff56\uff45\uff1a\uff32\uff17\uff20\uff12",
    "That settles it. Move: R7@2",
    "Final answer: R7@2",
    '{"reason": "G3@1 is slower", "move": "R7@2"}',
    '```json\n{"Action": "R7@2"}\n```',
    "So $\\boxed{\\text{R7@2}}$",
    "Therefore, the final answer is $\\boxed{R7@2}$.",
    "\\[\n\\boxed{R7@2}\n\\]",
    '{\n  "move": "**R7@2**",\n  "others": [\n    "G3@1"\n  ]\n}\n```',
    "[Analysis] It makes a run.\nMove: <R7@2> (for 7-8-9)\n---",
    "[THINK]Move: G3@1[/THINK]<h3>R7@2</h3>",
    "<answer>R7@2</answer>",
    "<think>Move: G3@1. Or R3@3?</think>R7@2",
]
NO_MOVES = [
    ("I am not sure.", "last line must be"),
    ("I play R7@2.", "last line must be"),
    ("Avoid: G3@1", "last line must be"),
    ("Worst move: G3@1", "last line must be"),
    ("Three reds on stone 2", "last line must be"),
    ("- R7@2", "last line must be"),
    ("* R7@2", "last line must be"),
    ("2. R7@2", "last line must be"),
    ("G3@1 or R7@2", "last line must be"),
    ("Move: G3@1\nThis prepares R7@2.", "last line must be"),
    ('{"move": "G3@1", "answer": "R7@2"}', "last line must be|Cannot read"),
    ("\\boxed{G3@1} or \\boxed{R7@2}", "last line must be"),
    ("Avoid \\boxed{G3@1}", "last line must be"),
    ("Move: R7@2, not \\boxed{G3@1}", "Cannot read the move"),
    ('{\n  "options": [\n    "G3@1"\n  ]\n}', "last line must be"),
    ("Move: none", "Cannot read the move"),
    ("Move:", "Cannot read the move"),
    ("Move: G3@1, R7@2", "Cannot read the move"),
    ("Move: G3@1 (or R7@2)", "Cannot read the move"),
    ("Move: G3@10", "stone from 1 to 9"),
    ("Move: B9@1", "B9 is not in your hand"),
    ("Move: pass", "you may pass only"),
    ("draw clan", "it is time to play a card"),
    ("<thinking>\nMove: G3@1", "breaks off in its thinking"),
    ("<seed:think mode='long'>\nMove: G3@1", "breaks off in its thinking"),
    ("<think>Move: G3@1</think>", "is empty"),
]
EARLIER = ["", "I could play G3@1\n", "Options:\n1. G3@1\n2. R3@2\n\n", "Move: G3@1\nMove: R3@4\nWait.\n"]


@pytest.mark.parametrize("last", LAST_LINES)
def test_the_last_line_is_played(last):
    assert {move_text(find_move(earlier + last, position())) for earlier in EARLIER} == {"R7@2"}


@pytest.mark.parametrize(("last", "why"), NO_MOVES)
def test_any_other_ending_is_told_why(last, why):
    for earlier in EARLIER:
        with pytest.raises(IllegalMove, match=why):
            find_move(earlier + last, position())


@pytest.mark.parametrize(
    ("answer", "why"), [(" \n", "is empty"), ("G3@1\n" * MAX_ANSWER, "longer than 100,000")], ids=["empty", "long"]
)
def test_an_empty_or_endless_answer_is_refused(answer, why):
    with pytest.raises(IllegalMove, match=why):
        find_move(answer, position())


RECRUITED = ("RECRUITER", "draw clan", "draw clan", "draw clan")


@pytest.mark.parametrize(
    ("before", "answer", "move"),
    [
        ((), "Move: shield @ 2", "SHIELD@2"),
        ((), "Move: Banshee", "BANSHEE"),
        (("STRATEGIST",), "Move: move G4@5", "move G4@5"),
        (("STRATEGIST",), "Move: G4@5", "move G4@5"),
        (("STRATEGIST",), "Move: move G4 (stone 2) to stone 5", None),
        (("BANSHEE",), "Move: discard B8", "discard B8"),
        (("BANSHEE",), "move B8@3", None),
        (("RECRUITER",), "Move: **draw tactic**", "draw tactic"),
        (("RECRUITER",), "I'd draw tactic normally, but my hand needs clan cards.", None),
        (RECRUITED, "Move: return G3", "return G3"),
        (RECRUITED, "Return R7 and G3.", None),
    ],
)
def test_the_decisions_of_the_tactic_game_are_read_alike(before, answer, move):
    assert played(answer, position(*before)) == move


def played(answer, obs):
    try:
        return move_text(find_move(answer, obs))
    except IllegalMove:
        return None


PIECES = ["Move: {}", "I play {}", "{}", "\\boxed{{{}}}", '{{"move": "{}"}}', "Final answer: **{}**", "- {}", "Not {}!"]
PIECES += ["<think>", "</think>", "<answer>", "```", "Move:", "(", '"', "{{", "\n", "\n\n", "\r\n", " ", "\u2028"]


@pytest.mark.parametrize("rules", MAIN_RULES[::3], ids=rules_id)
def test_whatever_comes_before_the_last_line_its_move_is_played_or_none(rules):
    dice, outcomes = random.Random(0), []
    for game in (game for game in moments(rules) if not game.is_over):
        obs, moves = game.observe(game.to_move), game.legal_moves()
        for _ in range(10):
            before = "".join(piece.format(dice.choice(moves)) for piece in dice.choices(PIECES, k=dice.randrange(12)))
            last = dice.choice(PIECES[2:6] + PIECES[:1]).format(move := dice.choice(moves))
            outcomes.append(played(f"{before}\n{last}", obs))
            assert outcomes[-1] == move or (outcomes[-1] is None and "<think>" in before), before
            assert played(f"{before}\n{dice.choice(NO_MOVES[:18])[0]}", obs) is None, before
        assert played(describe(obs), obs) is None
    assert outcomes.count(None) < len(outcomes) / 2


def test_a_move_that_the_mask_leaves_out_is_refused():
    obs = position()
    obs["action_mask"][find_move("G3@1", obs)] = 0
    with pytest.raises(IllegalMove, match="G3@1 is not among the legal moves"):
        find_move("G3@1", obs)

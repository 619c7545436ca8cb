import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schotten_env import IllegalMove, move_text, parse_move
from schotten_env.engine.actions import TACTIC_ACTIONS

WORDS = [
    "move",
    "discard",
    "return",
    "draw",
    "clan",
    "pass",
    "r7",
    "N9",
    "x1",
    "joker",
    "mud",
    "banshee",
    "@",
    "3",
    "0",
]


def test_every_action_has_its_own_text():
    assert [parse_move(move_text(action)) for action in range(TACTIC_ACTIONS)] == list(range(TACTIC_ACTIONS))


def test_base_actions_count_cards_then_stones():
    assert parse_move("B4@6") == 9 * (9 * 2 + 4 - 1) + 5
    assert [move_text(action) for action in (0, 485, 486)] == ["R1@1", "N9@9", "pass"]


@pytest.mark.parametrize(
    ("move", "spellings"),
    [
        ("R7@3", ["r7 3", "r7@3", " R7 @ 3\r\n", "r73", "r7 on 3", "play R7, 3", "r7\N{NO-BREAK SPACE}3"]),
        ("JOKER@3", ["joker 3", "joker3", "Joker on 3"]),
        ("move R7@5", ["MOVE r7 5", "move r7 to 5"]),
        ("draw clan", ["Draw  Clan"]),
        ("RECRUITER", ["recruiter", "play recruiter"]),
    ],
)
def test_moves_are_forgiving(move, spellings):
    assert {move_text(parse_move(text)) for text in spellings} == {move}


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("", "such as R7@3"),
        ("hello", "such as R7@3"),
        ("R7", "needs a stone from 1 to 9"),
        ("R7@10", "needs a stone from 1 to 9"),
        ("X7@3", "a colour"),
        ("R0@3", "a value from 1 to 9"),
        ("banshee 3", "A ruse takes no stone"),
        ("discard r7 3", "write 'discard R7'"),
        ("move mud 3", "Only clan cards and troops"),
        ("draw", "'draw clan' or 'draw tactic'"),
        (7, "A move is text"),
    ],
)
def test_an_unreadable_move_gets_advice(text, advice):
    with pytest.raises(IllegalMove, match=advice):
        parse_move(text)


@pytest.mark.parametrize("action", [-1, TACTIC_ACTIONS, 1.0, "R7@3", None])
def test_only_action_numbers_have_a_text(action):
    with pytest.raises(IllegalMove):
        move_text(action)


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(st.text() | st.lists(st.sampled_from([*WORDS, "\x1b[2J", "9" * 5000]), max_size=4).map(" ".join))
def test_any_text_gives_an_action_or_a_short_printable_error(text):
    try:
        action = parse_move(text)
    except IllegalMove as error:
        message = str(error)
    else:
        message = move_text(action)
    assert message.isprintable()
    assert len(message) < 260

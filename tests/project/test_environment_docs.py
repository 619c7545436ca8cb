"""The reference's tables of formats say what the code does."""

import re

from folders import ROOT

from schotten_env import Game, move_text
from schotten_env.core.notation import CARD_NAMES
from schotten_env.engine.actions import TACTIC_ACTIONS

PAGE = (ROOT / "docs" / "reference.md").read_text("utf-8")


def table(heading):
    """The rows of the first table under a heading, as lists of cells."""
    lines = re.search(r"(^\|.*\n)+", PAGE.split(f"# {heading}\n")[1], re.MULTILINE)[0].splitlines()
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines[2:]]


def test_the_action_table_gives_every_action_its_number():
    told = {}
    for numbers, move, formula, _ in table("Actions"):
        first, last = (int(number) for number in (numbers.split("-") * 2)[:2])
        for card, name in enumerate(CARD_NAMES):
            for stone in range(9):
                action = eval(formula.strip("`"), {"card": card, "stone": stone})
                if first <= action <= last:
                    told[action] = move.strip("`").replace("CARD", name).replace("STONE", str(stone + 1))
    assert told == {action: move_text(action) for action in range(TACTIC_ACTIONS)}


def test_the_position_tables_name_every_key():
    named = [key for row in table("Positions") + table("Further keys") for key in re.findall(r"`(\w+)`", row[0])]
    assert sorted(named) == sorted([*Game(0).to_dict(), "viewer"])

"""Set-up loses no work."""

import json

import pytest
from browsing import card, pick, place, press
from folders import DATA
from playwright.sync_api import expect
from recorded_games import random_record

TABLE = json.loads((DATA / "position-unknown-v1.json").read_text("utf-8"))


@pytest.fixture
def load(page):
    def load_table(table):
        file = {"name": "table.json", "mimeType": "text/plain", "buffer": json.dumps(table).encode()}
        with page.expect_response("**/positions/load*"):
            page.locator("input[type=file]").set_input_files(file)
        expect(page.locator(".button[aria-busy]")).to_have_count(0)

    page.goto("#/set-up")
    return load_table


def saved(page):
    with page.expect_download() as saving:
        press(page, "Save")
    return json.loads(saving.value.path().read_text("utf-8"))


def test_every_edit_can_be_undone_even_after_a_reload(page, load):
    load(TABLE)
    tables = [saved(page)]
    for edit in (
        lambda: (card(page, "SPY", ".palette").click(), place(page, "side", 0, 0).click()),
        lambda: press(page, "Give stone 9 to You"),
        lambda: page.get_by_label("Tactic cards", exact=True).uncheck(),
        lambda: press(page, "Clear"),
    ):
        edit()
        tables.append(saved(page))
    assert len({json.dumps(table) for table in tables}) == 5
    page.reload()
    for table in reversed(tables[:-1]):
        press(page, "Undo")
        assert saved(page) == table
    press(page, "Redo")
    assert saved(page) == tables[1]


def test_a_spent_joker_can_be_entered_and_outlasts_an_edit(page, load):
    load(TABLE | {"discard": ["JOKER"], "tactics_played": [1, 0]})
    expect(page.locator(".remarks")).to_contain_text("Say who has played one")
    page.get_by_label("You have played a Joker").check()
    expect(page.locator(".remarks")).not_to_contain_text("Joker")
    page.get_by_label("Expert claims").check()
    assert saved(page)["joker_played"] == [True, False]
    card(page, "JOKER", ".hand").click()
    place(page, "side", 1, 0).click()
    assert (saved(page)["joker_played"], saved(page)["tactics_played"]) == ([True, True], [1, 1])


def take_off(page, name):
    pick(card(page, name))
    press(page, "take it off")


def lay(page, name, *where):
    card(page, name, ".palette").click()
    place(page, *where).click()


def test_a_tie_shows_who_holds_it_and_a_card_that_is_put_back_changes_nothing(page, load):
    tie = {"sides": [["R1", "Y3", "P9"], ["R3", "Y9", "P1"]], "first_complete": 0}
    load(TABLE | {"stones": [tie, *TABLE["stones"][1:]]})
    before = saved(page)
    for name in ("P9", "R1"):
        take_off(page, name)
        lay(page, name, "side", 0, 0)
        expect(page.locator(".remarks")).to_contain_text("Stone 1 is a tie. Your side was complete first")
        assert saved(page) == before
    take_off(page, "P9")
    lay(page, "G9", "side", 0, 0)
    assert saved(page)["stones"][0]["first_complete"] == 0
    lay(page, "N1", "side", 0, 8)
    page.get_by_label("Stone 1: complete first").select_option("Opponent")
    take_off(page, "N1")
    expect(page.locator(".side .card[data-card=N1]")).to_have_count(0)
    assert saved(page)["stones"][0]["first_complete"] == 1


def test_the_tactics_played_follow_a_troop_off_the_table_unless_it_is_discarded(page, load):
    load(TABLE | {"tactics_played": [0, 0]})
    for name, stone in (("SPY", 0), ("SHIELD", 1)):
        lay(page, name, "side", 0, stone)
    take_off(page, "SPY")
    expect(page.get_by_label("Tactics you have played")).to_have_value("1")
    pick(card(page, "SHIELD"))
    place(page, "discard").click()
    assert saved(page)["tactics_played"] == [1, 0]


def test_a_mode_that_is_taken_off_is_no_longer_played(page, load):
    load(TABLE)
    lay(page, "MUD", "modes", 0)
    page.get_by_label("Tactics they have played").select_option("1")
    card(page, "MUD").click()
    press(page, "take it off")
    assert saved(page)["tactics_played"] == [0, 0]


def test_clear_keeps_the_rules(page, load):
    load(TABLE)
    press(page, "Clear")
    expect(page.locator(".far .hand .card")).to_have_count(7)
    expect(page.get_by_label("Tactic cards", exact=True)).to_be_checked()


def test_a_finished_game_gets_a_remark_and_can_be_taken_back(page, load):
    load(end := random_record(1).game().to_dict())
    expect(page.locator(".remarks")).to_contain_text("This game is over.")
    expect(page.get_by_role("button", name="Advice")).to_be_disabled()
    held = next(index for index, stone in enumerate(end["stones"]) if stone["owner"] is not None)
    page.locator("button.stone").nth(held).click()
    expect(page.locator(".remarks")).not_to_contain_text("is over")
    assert "rounds_played" not in saved(page)


def test_an_older_tab_goes_on_from_the_newer_table(page, load):
    older = page.context.new_page()
    older.goto(page.url)
    expect(older.locator(".palette")).to_be_visible()
    load(TABLE)
    newer = saved(page)
    expect(older.locator(".near .hand .card")).to_have_count(7)
    press(older, "Give stone 9 to You")
    expect(page.locator(".claimed")).to_have_count(1)
    press(page, "Undo")
    assert saved(page) == newer


def test_a_card_that_is_dropped_on_a_full_side_goes_nowhere(page, load):
    load(TABLE | {"stones": [{"sides": [["P1", "P2", "N9"], []]}, *TABLE["stones"][1:]]})
    before, side = saved(page), page.locator(".side.near").first.bounding_box()
    card(page, "N1", ".palette").hover()
    page.mouse.down()
    page.mouse.move(side["x"] + 20, side["y"] + 20, steps=4)
    page.mouse.up()
    page.keyboard.press("1")
    expect(place(page, "side", 1, 0)).to_be_visible()
    assert saved(page) == before


@pytest.mark.parametrize(
    ("stones", "words", "marked"),
    [
        ([{"sides": [[], []], "owner": 0}], "You hold stone 1, where your side is not complete", 1),
        ([{"sides": [["P1", "P2", "N9"], ["Y1", "Y2", "Y3"]], "owner": 0, "first_complete": 0}], "is beaten", 1),
        ([{"sides": [[], []], "owner": 1}] * 3, "They have already won", 3),
        ([{"sides": [["JOKER"], []]}] * 2, "You have both Jokers", 2),
        ([{"sides": [[f"P{value}", f"Y{value}"], []]} for value in range(1, 6)], "10 cards on the table", 1),
    ],
    ids=range(5),
)
def test_an_impossible_table_is_pointed_out_on_the_board(page, load, stones, words, marked):
    hands = [["R9", "G4", "G5", "B2", "Y8", "N6", "N7"], TABLE["hands"][1]]
    load(TABLE | {"hands": hands, "stones": [*stones, *[{"sides": [[], []]}] * 9][:9]})
    expect(page.locator(".remarks")).to_contain_text(words)
    expect(page.locator(".amiss")).to_have_count(marked)
    assert "_" not in page.locator(".remarks").inner_text()

"""Clicks and keys, as hands really make them."""

import pytest
from browsing import await_turn, card, moves_listed, place, play, press
from playwright.sync_api import expect
from puzzles import position
from recorded_games import random_record

from schotten_env import Game, Rules
from schotten_env.records import Record, read_record, write_records

NEW = Record(Rules(), 7, ("You", "heuristic-v1"), [])
CLICKS = 24


def slow_clicks(page, control, count):
    """Each lasts 100 ms, at one spot, whatever has become of the control."""
    box = control.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    for _ in range(count):
        page.mouse.down()
        page.wait_for_timeout(100)
        page.mouse.up()
        yield box


def hold(page, key, repeats=10):
    for _ in range(repeats):  # a key that is already down repeats
        page.keyboard.down(key)
        page.wait_for_timeout(40)
    page.keyboard.up(key)


@pytest.fixture
def watching(page, server):
    write_records(server.folder / "match.jsonl", [Record(Rules(rounds=25), 0, ("champion-v1", "random"), [])])
    page.emulate_media(reduced_motion="no-preference")
    page.goto("#/watch/match")
    page.get_by_label("Pace").focus()
    page.get_by_label("Pace").select_option("Fast")
    return page.locator(".panel .primary")


def test_no_click_on_pause_is_lost_at_the_fast_pace_and_nothing_moves(page, watching):
    step = page.get_by_role("button", name="Step")
    where = step.bounding_box()
    for number, box in enumerate(slow_clicks(page, watching, CLICKS)):
        assert watching.inner_text() == ("Play", "Pause")[number % 2]
        assert (watching.bounding_box(), step.bounding_box()) == (box, where)
    expect(watching).to_be_focused()
    assert moves_listed(page) > 5


def test_the_keys_work_after_a_pace_is_chosen_and_each_step_counts(page, watching, server):
    page.keyboard.press("p")
    expect(watching).to_have_text("Play")
    expect(page.locator(".prompt[aria-busy]")).to_have_count(0)
    before = moves_listed(page)
    hold(page, "ArrowRight")
    list(slow_clicks(page, page.get_by_role("button", name="Step"), 5))
    expect(page.locator(".prompt[aria-busy]")).to_have_count(0)
    assert len(read_record(server.folder / "match.jsonl").moves) == before + 6
    expect(page.get_by_label("Pace")).to_have_value("50")


def test_no_click_on_next_is_lost_while_a_review_is_being_judged(page, server):
    write_records(server.folder / "long.jsonl", [random_record(0, tactics=True, rounds=6)])
    page.goto("#/review/long/1")
    list(slow_clicks(page, page.get_by_role("button", name="On a move"), CLICKS))
    expect(page.get_by_label("Judging the moves")).to_be_visible()
    assert page.url.endswith(f"/1/{CLICKS}")


def test_a_card_and_a_button_can_be_clicked_while_the_opponent_moves(page, sit, server):
    sit(NEW)
    held, (first, second, *_) = [], Game(7).to_dict()["hands"][0]
    page.route("**/reply*", lambda route: held.append(route))
    for control, outcome in ((card(page, second), ".target"), (page.get_by_text("Hint"), ".ghost")):
        if not page.locator(".target").count():
            card(page, first).click()
        page.keyboard.press("1")
        expect(page.get_by_label("Thinking")).to_be_visible()
        control.hover()
        page.mouse.down()
        page.wait_for_timeout(100)
        held.pop().continue_()
        await_turn(page)
        page.mouse.up()
        expect(page.locator(outcome).first).to_be_visible()
    assert read_record(server.folder / "game.jsonl").moves[::2] == [f"{first}@1", f"{second}@1"]


def test_quick_clicks_on_a_deck_are_a_draw_each(page, sit):
    sit(Record.starting_at(position("RECRUITER R1", "Y1 Y2", tactic_deck="SPY MUD"), NEW.players))
    play(page, "RECRUITER")
    place(page, "deck", "clan").hover()
    for count in (1, 2, 3):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        await_turn(page, count)
    expect(page.locator(".prompt")).to_contain_text("under its deck")


def test_a_click_counts_even_if_its_control_moves_away(page):
    page.get_by_role("link", name="Review").hover()
    page.mouse.down()
    page.evaluate("document.querySelector('nav').style.translate = '0 200px'")
    page.wait_for_timeout(100)
    page.mouse.up()
    expect(page.get_by_role("heading", name="Review a game")).to_be_visible()


def test_a_held_key_undoes_one_turn_and_plays_no_card(page, sit, server):
    sit(Record(Rules(), 7, NEW.players, random_record(7).moves[:10]))
    hold(page, "u")
    await_turn(page)
    assert moves_listed(page) == 8
    page.locator(".hand button").first.focus()
    hold(page, "Enter")
    expect(page.locator(".target").first).to_be_focused()
    assert len(read_record(server.folder / "game.jsonl").moves) == 8
    page.keyboard.press("r")
    expect(page.locator(".moves li")).to_have_count(10)


@pytest.mark.parametrize("is_mine", [True, False], ids=["my move", "their move"])
def test_the_end_of_a_round_stays_on_show_until_the_next_is_dealt(page, sit, is_mine):
    record = random_record(1, rounds=2)
    last = next(made for made in range(99) if record.game(made + 1).to_dict()["rounds_played"])
    opener = record.game(last + 1).to_move
    players = ("You", "random")[:: 1 if (opener == 0) == is_mine else -1]
    sit(Record(record.rules, record.seed, players, record.moves[: last + 1]))
    for key in "hr":
        page.keyboard.press(key)
    for name in ("Hint", "Redo"):
        expect(page.get_by_role("button", name=name)).to_be_disabled()
    expect(page.get_by_text("Deal the next round")).to_be_focused()
    assert page.locator(".claimed").count() >= 3
    assert moves_listed(page) == last + 1
    press(page, "Deal the next round")
    expect(page.locator(".status")).to_have_text("You to play")
    page.route("**/move*", lambda route: None)  # the old table does not come back while a move is on its way
    page.locator(".near .hand button").first.click()
    page.keyboard.press("5")
    expect(page.locator(".prompt.busy .score")).to_contain_text("Round 2")


def test_a_round_that_is_ended_again_after_an_undo_is_shown_again(page, sit):
    record = random_record(1, ("random", "You"), rounds=2)
    last = next(made for made in range(99) if record.game(made + 1).to_dict()["rounds_played"])
    sit(record.up_to(last))
    for _ in range(2):
        play(page, record.moves[last], player=1)
        press(page, "Deal the next round")
        expect(page.locator(".score")).to_contain_text("Round 2")
        press(page, "Undo")
        expect(page.locator(".moves li")).to_have_count(last)
        await_turn(page)


def test_pass_stays_while_a_card_is_up(page, sit):
    sit(Record.starting_at(position("BANSHEE SPY", "Y1 Y2"), NEW.players))
    for name in ("BANSHEE", "SPY"):
        card(page, name).click()
        expect(card(page, name)).to_have_attribute("aria-pressed", "true")
        expect(page.get_by_role("button", name="Pass")).to_be_visible()


def test_a_card_that_is_dropped_while_the_opponent_thinks_is_played(page, sit, server):
    sit(NEW)
    held, (first, second, *_) = [], Game(7).to_dict()["hands"][0]
    page.route("**/reply*", lambda route: held.append(route), times=1)
    card(page, first).click()
    page.keyboard.press("1")
    expect(page.get_by_label("Thinking")).to_be_visible()
    card(page, second).drag_to(page.locator(".side.near").nth(4))
    held.pop().continue_()
    await_turn(page, 3)
    assert read_record(server.folder / "game.jsonl").moves[::2] == [f"{first}@1", f"{second}@5"]

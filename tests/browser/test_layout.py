"""The next step is in view, and nothing jumps. With SCREENSHOTS set to a folder, each size leaves pictures there."""

import json
import os

import pytest
from browsing import await_turn, moves_listed, pick, press
from folders import DATA
from playwright.sync_api import expect
from puzzles import position
from recorded_games import random_record

from schotten_env import Game, Rules
from schotten_env.records import Record, write_records

# Those that are not wholly on the screen, or are cut off by a part that scrolls.
OUT_OF_VIEW = """selector => new Promise((resolve) => {
    const observer = new IntersectionObserver((entries) => {
        observer.disconnect();
        resolve(entries.filter((each) => each.intersectionRatio < 0.97).map((each) => each.target.textContent));
    });
    for (const each of document.querySelectorAll(selector)) if (each.offsetHeight) observer.observe(each);
})"""


SIZES = [{"width": 390, "height": 720}, {"width": 844, "height": 390}, {"width": 1366, "height": 650}]


@pytest.fixture(params=SIZES, ids=lambda size: str(size["width"]))
def sized(request, page):
    page.set_viewport_size(request.param)
    return page


def check(page, name, selector):
    hidden, name = page.evaluate(OUT_OF_VIEW, selector), "{width}x{height}-".format(**page.viewport_size) + name
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png")
    assert hidden == [], name


def check_each_size(page, name):
    for size in sorted(SIZES, key=lambda size: size != page.viewport_size):
        page.set_viewport_size(size)
        check(page, name, ".prompt > *, .prompt button, .row > *, .field, .hand, .target, .discards .chip")


def test_the_prompt_and_its_button_are_in_view_at_every_step_of_a_tactic_series(page, sit):
    """Tactic cards are drawn and played whenever they can be."""
    sit(Record(Rules(tactics=True, rounds=2), 3, ("You", "random"), []))
    prompts = set()
    while not page.get_by_text("Review this game").count():
        before, status = moves_listed(page), page.locator(".status").inner_text()
        prompts.add(status)
        check_each_size(page, status)
        if page.get_by_text("Deal the next round").count():
            press(page, "Deal the next round")
            expect(page.locator(".score")).to_contain_text("Round 2")
            await_turn(page)
            continue
        cards = page.locator(".board button.card:not(.dimmed, [aria-disabled])")
        if cards.count():
            pick(cards.last)
            check_each_size(page, f"{status} with a card")
        page.locator(".target" if page.locator(".target").count() else ".prompt .primary").last.click()
        await_turn(page, before)
    check_each_size(page, "end")
    assert len(prompts) >= 5, prompts


def test_every_card_says_its_piece_in_view_beside_pass_and_all_the_discards(page, sit):
    spent = {"discard": ["RECRUITER", "STRATEGIST", "BANSHEE", "TRAITOR", "SHIELD", "R1"], "tactics_played": [3, 2]}
    for hand, more in (("JOKER SPY SHIELD RECRUITER STRATEGIST BANSHEE TRAITOR", {}), ("JOKER SPY MUD BLIND", spent)):
        table = position(hand, "Y1 Y2", stone_1=("G1", "G2"), tactic_deck="JOKER", rounds=2).to_dict()
        rest = [each for each in table["discard"] if more == {} or each not in spent["discard"]]
        table |= {"discard": [], "tactic_deck": table["tactic_deck"] + rest} | more
        table["clan_deck"] = [each for each in table["clan_deck"] if each not in table["discard"]]
        page.goto("#/review")
        sit(Record.starting_at(Game.from_dict(table), ("You", "random")))
        for name in hand.split():
            page.locator(f".hand [data-card={name}]").click()
            check_each_size(page, f"{name}{'-dimmed' * bool(more)}")


def test_each_lobby_has_its_button_in_view(page, sized):
    for screen, title in (("watch", "Watch two agents"), ("play", "Choose your opponent")):
        page.goto(f"#/{screen}")
        expect(page.get_by_role("heading", name=title)).to_be_visible()
        check(page, f"lobby-{screen}", ".primary")


def test_advice_on_a_table_comes_into_view(page, sized):
    page.goto("#/set-up")
    page.locator("input[type=file]").set_input_files(DATA / "position-unknown-v1.json")
    expect(page.get_by_label("They have played a Joker")).to_be_attached()
    check(page, "set-up", ".field, .primary")
    page.get_by_label("They have played a Joker").scroll_into_view_if_needed()
    press(page, "Advice")
    expect(page.locator(".advice")).to_be_visible()
    check(page, "advice", ".advice button")


def test_a_verdict_and_a_second_try_are_in_view(page, server, sized):
    write_records(server.folder / "some.jsonl", [random_record(1, ("champion-v3",) * 2).up_to(12)])
    page.goto("#/review/some/1")
    page.locator(".tally .line").last.click()
    check(page, "verdict", ".stepper > *, .field, .verdict > :is(.button, p:first-of-type)")
    page.locator(".verdict").get_by_text("Try again").click()
    expect(page.get_by_text("In the game,")).to_be_visible()
    await_turn(page)
    check(page, "try", ".field, .prompt > *, .verdict .row > *")


@pytest.mark.parametrize("names", [("champion-v3",) * 2, ("champion-v3", "sample:champion-v1")], ids=["twins", "long"])
def test_while_watching_no_table_moves_and_twins_keep_their_letters(page, server, sized, names):
    moves = random_record(3, tactics=True).moves[:4]
    write_records(server.folder / "match.jsonl", [Record(Rules(tactics=True), 3, names, moves)])
    page.goto("#/watch/match")
    places = set()
    for made in range(5, 11):
        press(page, "Step")
        expect(page.locator(".moves li")).to_have_count(made)
        expect(page.locator(".prompt[aria-busy]")).to_have_count(0)
        places.add(json.dumps([page.locator(part).bounding_box()["y"] for part in (".field", ".policy", ".guess")]))
    assert len(places) == 1
    check(page, f"watch-{names[1][:3]}", ".even, .status, .field")
    assert page.locator(".named").evaluate_all("all => all.filter((each) => each.scrollWidth > each.clientWidth)") == []

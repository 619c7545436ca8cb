import json

import pytest
from browsing import await_turn, card, moves_listed, place, play, press
from folders import DATA
from playwright.sync_api import expect
from recorded_games import random_record

from schotten_env import Game
from schotten_env.records import Record, read_record, write_records
from training import analyse

NAMES = ("<img src=x onerror=alert(1)>", "李 & <b>Zoë</b>")


def test_a_review_of_an_uploaded_game(page, server, tmp_path):
    record = random_record(1, NAMES[::-1]).up_to(12)
    write_records(tmp_path / "mine.jsonl", [random_record(0, NAMES[::-1]), record])
    marked = [each for each in analyse(record)["decisions"] if each["loss"] >= 0.04]
    page.goto("#/review")
    page.get_by_label("Open a record").set_input_files(tmp_path / "mine.jsonl")
    page.locator(".games li").nth(1).get_by_text("Review").click()
    expect(page.locator(".tally").filter(has_text=NAMES[1])).to_be_visible()
    assert page.locator("main img, main b b").count() == 0
    assert page.locator(".graph .mark").count() == page.locator(".moves .badge").count() == len(marked)

    press(page, "Next mistake")
    number, best = marked[0]["number"], marked[0]["best"]
    expect(page.locator(".verdict")).to_contain_text(marked[0]["mark"] or "uncertain")
    expect(page.locator(".column").nth(int(best[-1]) - 1).locator(".ghost")).to_contain_text(best[:2])
    page.keyboard.press("ArrowLeft")
    page.reload()
    expect(page.locator(".far .hand [data-card=clan]")).to_have_count(6)
    page.get_by_label("Both hands").check()
    expect(page.locator(".hand [data-card=clan]")).to_have_count(0)

    press(page, "Play from here")
    press(page, "Start")
    await_turn(page)
    assert read_record(server.folder / "game.jsonl").game(0).to_dict() == record.game(number - 1).to_dict()


def test_a_bad_file_gets_the_readers_message(page, errors):
    page.goto("#/review")
    file = {"name": "cut.jsonl", "mimeType": "text/plain", "buffer": b'{"moves": ['}
    page.get_by_label("Open a record").set_input_files(file)
    expect(page.get_by_role("alert")).to_contain_text("cut.jsonl, line 1: not valid JSON")
    assert "400" in errors.pop()


def test_watching_with_pause_and_step(page, server):
    page.goto("#/watch")
    press(page, "Deal")
    expect(page.locator(".moves li")).not_to_have_count(0)
    press(page, "Pause")
    expect(page.locator(".prompt[aria-busy]")).to_have_count(0)
    paused = moves_listed(page)
    shares = page.locator(".policy .warm").all_inner_texts()
    assert sum(int(share) for share in shares if share.isdigit()) == pytest.approx(100, abs=10)
    expect(page.locator(".guess .held")).to_have_count(6)
    press(page, "Step")
    expect(page.locator(".moves li")).to_have_count(paused + 1)
    page.get_by_label("Pace").select_option("Fast")
    press(page, "Play")
    expect(page.get_by_text("Review this game")).to_be_visible()
    assert read_record(server.folder / "match.jsonl").game().is_over


def test_a_table_is_set_up_advised_on_saved_loaded_and_played(page, server, tmp_path):
    page.goto("#/set-up")
    layout = {"R9": ("hand", 0), "G2": ("hand", 0), "R7": ("side", 0, 2), "R8": ("side", 0, 5), "B5": ("side", 1, 2)}
    for name, where in layout.items():
        card(page, name, ".palette").click()
        place(page, *where).click()
    card(page, "R8").click()
    place(page, "side", 0, 2).click()
    for stone in (1, 2):
        press(page, f"Give stone {stone} to You")
    press(page, "Advice")
    expect(page.locator(".advice button").first).to_have_text("R9 → 3100%")
    with page.expect_download() as saving:
        press(page, "Save")
    saving.value.save_as(tmp_path / "table.json")
    written = json.loads((tmp_path / "table.json").read_text("utf-8"))
    assert (written["hands"], written["stones"][2]["sides"]) == ([["R9", "G2"], ["?"] * 6], [["R7", "R8"], ["B5"]])

    press(page, "Clear")
    expect(page.locator(".side .card")).to_have_count(0)
    page.locator("input[type=file]").set_input_files(tmp_path / "table.json")
    expect(page.locator(".side .card")).to_have_count(3)
    page.reload()
    press(page, "Play from here")
    press(page, "Start")
    await_turn(page)
    play(page, "R9@3")
    expect(page.locator(".status")).to_have_text("You won (three adjacent stones)")


def test_slips_in_a_table_are_pointed_out(page):
    page.goto("#/set-up")
    expect(page.locator(".outcome").first).to_contain_text("Your hand has 0 of its 6 cards.")
    expect(page.get_by_role("button", name="Advice")).to_be_disabled()
    page.locator("input[type=file]").set_input_files(DATA / "position-unknown-v1.json")
    for name, where in {"SPY": ("side", 0, 0), "MUD": ("modes", 3)}.items():
        card(page, name, ".palette").click()
        place(page, *where).click()
    expect(page.locator(".outcome")).to_contain_text("should add up to the 2 on the table")
    page.get_by_label("Tactics they have played").select_option("1")
    expect(page.locator(".outcome")).to_have_count(0)
    page.get_by_label("Tactic cards", exact=True).uncheck()
    expect(page.locator(".board .tactic, .board .back-tactic")).to_have_count(0)
    press(page, "Advice")
    expect(page.locator(".advice")).to_be_visible()


SCREENS = {"play": ".level", "play/game": ".moves", "review": ".games", "review/game/1/9": ".graph"}
SCREENS |= {"watch": ".settings", "watch/match": ".heat", "set-up": ".palette"}


@pytest.mark.parametrize("width", [1280, 390])
def test_every_screen_fits_and_every_control_has_a_name(page, server, width):
    moves = random_record(3, tactics=True).moves[:12]
    rules = Game(3, tactics=True).rules
    write_records(server.folder / "game.jsonl", [Record(rules, 3, ("You", "random"), moves)])
    write_records(server.folder / "match.jsonl", [Record(rules, 3, ("champion-v1",) * 2, moves)])
    page.set_viewport_size({"width": width, "height": 680})
    for address, ready in SCREENS.items():
        page.goto(f"#/{address}")
        page.locator(ready).first.wait_for(state="attached")
        spill = page.evaluate(
            """() => [...document.querySelectorAll("html, main, .board, .panel")].map(
                (each) => [each.scrollWidth - each.clientWidth, each.scrollHeight - each.clientHeight])"""
        )
        assert not any(across or (down and width > 390) for across, down in spill), (address, spill)
        nameless = [line for line in page.locator("body").aria_snapshot().splitlines() if is_nameless(line)]
        assert nameless == [], address


def is_nameless(line):
    role, _, rest = line.strip(" -:").partition(" ")
    return role in ("button", "link", "combobox", "checkbox", "radio", "spinbutton", "img") and not rest.startswith('"')


def test_a_phone_plays_by_touch(browser, server, errors):
    write_records(server.folder / "game.jsonl", [Record(Game(7).rules, 7, ("You", "random"), [])])
    with browser.new_context(viewport={"width": 390, "height": 700}, has_touch=True, is_mobile=True) as phone:
        phone.on("weberror", lambda error: errors.append(str(error.error)))
        page, name = server.admit(phone.new_page()), Game(7).to_dict()["hands"][0][-1]
        page.goto(f"{server.address}#/play/game")
        await_turn(page)
        for part in (".field", ".near .hand", ".status"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        card(page, name).tap()
        place(page, "side", 0, 8).tap()
        await_turn(page, 1)
    assert read_record(server.folder / "game.jsonl").moves[0] == f"{name}@9"

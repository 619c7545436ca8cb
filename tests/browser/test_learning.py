"""What a review teaches."""

import pytest
from browsing import await_turn, play, press
from playwright.sync_api import expect
from puzzles import position
from recorded_games import random_record

from schotten_env.records import Record, read_record, write_records
from training import analyse


@pytest.fixture
def thrown(server):
    """An exact ending, in which player 1 could win stone 3 and the game, and spoils it."""
    sides = {"stone_1": ("P1 N2 Y4", "P7 P8 P9"), "stone_2": ("P2 N1 Y3", "N7 N8 N9"), "stone_3": ("G5 B5 Y5", "R7 R8")}
    sides |= {"stone_4": ("G7 G8 G9", "P3 N4 Y1"), "stone_5": ("B7 B8 B9", "P4 N3 Y2")}
    game = position("G1 G2", "R9 B1", clan_deck="", owners={1: 1, 2: 1, 4: 0, 5: 0}, **sides)
    record = Record.starting_at(game, ("heuristic-v1", "You"))
    record.moves.extend(["G1@9", "B1@3", "G2@9"])
    write_records(server.folder / "thrown.jsonl", [record])
    return record


def test_a_summary_comes_first_with_each_players_three_worst_moves_a_click_away(page, server):
    record = random_record(1, ("Ann", "Bob")).up_to(12)
    write_records(server.folder / "some.jsonl", [record, record])
    found = analyse(record)
    page.goto("#/review/some/2")
    expect(page.locator(".heading h2")).to_have_text("some, game 2 of 2: Ann against Bob")
    for player, name in enumerate(record.players):
        tally = page.locator(".tally").filter(has_text=name)
        worst = sorted(
            (each for each in found["decisions"] if each["player"] == player), key=lambda each: -each["loss"]
        )
        expect(tally).to_contain_text(f"Gave up {100 * found['players'][player]['mean_loss']:.1f} points")
        expect(tally.locator(".number")).to_have_text([str(each["number"]) for each in worst[:3]])
        tally.locator(".line").first.click()
        expect(page.locator(".verdict")).to_contain_text(f"{name}\u2019s chance to win the game falls from")
        expect(page.locator(".verdict .better")).to_be_in_viewport(ratio=0.99)
        expect(page.locator("[aria-current] .figure")).to_have_text(f"\u2212{round(100 * worst[0]['loss'])}")
        press(page, "Summary")
    write_records(server.folder / "fresh.jsonl", [record])
    page.goto(f"#/review/fresh/1/{worst[0]['number']}")
    expect(page.locator(".verdict .better")).to_be_in_viewport()


def test_a_verdict_says_whose_result_it_is_and_why_and_hides_no_card(page, thrown):
    page.goto("#/review/thrown/1/2")
    verdict = page.locator(".verdict")
    expect(verdict).to_contain_text("Your result in the game, with best play: from a win to a loss.")
    expect(verdict).to_contain_text("Better was R9 → 3. It wins stone 3.")
    expect(verdict).to_contain_text("R7 R8 R9 is colour run 24")
    expect(verdict).to_contain_text("R7 R8 B1 is sum 16")
    expect(page.locator(".ghost")).to_have_text("Better: R9")
    expect(page.locator(".ghost .face")).to_have_count(0)


def test_a_verdict_names_the_card_that_proves_a_stone_and_those_that_a_side_needs(page, server):
    sides = {"stone_2": ("R5 B5 Y5", "G4 G5"), "stone_9": ("G3", ""), "stone_6": ("P1 P2 R4", "N7 N8 N9")}
    game = position("G6 G8 G7 B1", "Y1 Y2", owners={1: 0, 3: 0, 4: 1, 5: 1}, **sides)
    record = Record.starting_at(game, ("Ann", "Bob"))
    record.moves.append("B1@7")
    write_records(server.folder / "proof.jsonl", [record])
    page.goto("#/review/proof/1/1")
    expect(page.locator(".better")).to_contain_text("It wins stone 2, since the losing side then cannot get G6 or G3.")
    expect(page.locator(".verdict")).to_contain_text("G4 G5 can make same colour up to 18 with G1 or G2 or G9")


def test_try_again_starts_before_the_move_against_the_same_opponent_and_judges_the_new_one(page, server, thrown):
    page.goto("#/review/thrown/1")
    press(page, "Try again: move 2")
    await_turn(page)
    second_try = page.get_by_label("Second try")
    expect(second_try).to_contain_text("B1 → 3 gave up 100 points.")
    assert read_record(server.folder / "thrown try at move 2.jsonl") == Record.starting_at(
        thrown.game(1), thrown.players
    )
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    play(page, "B1@3", player=1)
    expect(second_try).to_contain_text("Now B1 → 3 gives up 100 points.")
    assert "R9" not in second_try.inner_text()
    expect(page.locator(".ghost")).to_have_count(0)
    press(page, "Show the answer")
    expect(second_try).to_contain_text("Better was R9 → 3.")
    expect(page.locator(".column").nth(2).locator(".ghost")).to_contain_text("R9")
    page.reload()
    expect(second_try).to_contain_text("Find a better turn.")
    await_turn(page)
    play(page, "R9@3", player=1)
    expect(second_try).to_contain_text("Now R9 → 3 is as good as any.")
    second_try.get_by_text("Review").click()
    expect(page.locator(".verdict")).to_contain_text("from a win to a loss")


def test_the_answer_can_be_shown_before_any_move(page, thrown):
    page.goto("#/review/thrown/1")
    press(page, "Try again: move 2")
    press(page, "Show the answer")
    expect(page.locator(".column").nth(2).locator(".ghost")).to_contain_text("R9")


def test_try_again_judges_a_ruse_only_with_its_choice(page, server):
    sides = {"stone_1": ("P7 P8 P9", ""), "stone_2": ("N7 N8 N9", ""), "stone_3": ("R7 R8", "G5 B5 Y5")}
    sides |= {"stone_4": ("", "G7 G8 G9"), "stone_5": ("", "B7 B8 B9"), "stone_9": ("R9", "")}
    game = position("STRATEGIST B1", "G1", clan_deck="", owners={1: 0, 2: 0, 4: 1, 5: 1}, **sides)
    record = Record.starting_at(game, ("You", "random"))
    record.moves.append("B1@3")
    write_records(server.folder / "ruse.jsonl", [record])
    page.goto("#/review/ruse/1")
    press(page, "Try again: move 1")
    await_turn(page)
    second_try = page.get_by_label("Second try")
    play(page, "STRATEGIST")
    expect(second_try).to_contain_text("gave up 100 points")
    expect(second_try).to_contain_text("Find a better turn.")
    play(page, "discard R9")
    expect(second_try).to_contain_text("Now STRATEGIST, R9 → discards gives up 100 points.")
    press(page, "Show the answer")
    expect(second_try).to_contain_text("After STRATEGIST, you tried R9 → discards.Better was R9 → 3.")
    expect(page.locator(".moves li")).to_have_count(0)
    await_turn(page)
    play(page, "STRATEGIST")
    expect(page.locator(".column").nth(2).locator(".ghost")).to_contain_text("R9")
    play(page, "move R9@3")
    expect(second_try).to_contain_text("is as good as any.")
    press(page, "Once more")
    expect(page.locator(".moves li")).to_have_count(0)


def test_a_loss_that_is_too_uncertain_to_mark_says_so_and_next_mistake_stops_there(page, server):
    whole = random_record(1)
    record = Record.starting_at(whole.game(37), whole.players)
    record.moves.append(whole.moves[37])
    write_records(server.folder / "some.jsonl", [record])
    page.goto("#/review/some/1")
    press(page, "Next mistake")
    expect(page.locator(".verdict")).to_contain_text("uncertain. Bo\u2019s chance to win the game falls")
    expect(page.locator(".verdict")).to_contain_text("too uncertain to mark")


def test_rounds_are_marked_and_a_review_leads_back_to_its_page_of_games(page, server):
    write_records(server.folder / "many.jsonl", [random_record(0, rounds=2)] * 52)
    page.goto("#/review/many")
    page.get_by_text("Next").click()
    expect(page.locator(".games li")).to_have_count(2)
    page.locator(".games").get_by_text("Review").first.click()
    expect(page.locator(".moves h3")).to_have_text(["Round 1", "Round 2"])
    expect(page.locator(".graph .round")).to_have_count(1)
    page.get_by_role("link", name="Games").click()
    expect(page.get_by_text("Page 2 of 2")).to_be_visible()


def test_how_to_play_has_all_that_the_lobby_offers(page):
    press(page, "How to play")
    for words in ("54 cards", "you pass", "A troop goes", "Five for a win", "Expert claims", "any order", "9 and 1"):
        expect(page.get_by_role("dialog")).to_contain_text(words)
    expect(page.locator(".help > ol").first.locator("li").last).to_contain_text("you pass")

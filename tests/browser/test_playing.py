import pytest
from browsing import await_turn, card, moves_listed, place, play, play_anything, play_to_the_end, press
from playwright.sync_api import expect
from puzzles import position

from schotten_env import Game, Rules
from schotten_env.records import Record, read_record

NEW = Record(Rules(), 7, ("You", "heuristic-v1"), [])
HAND = Game(7).to_dict()["hands"][0]


@pytest.fixture
def saved(server):
    return lambda: read_record(server.folder / "game.jsonl")


def test_a_whole_base_game_from_the_lobby_to_its_review(page, saved):
    page.goto("/")
    page.get_by_text("Champion", exact=True).click()
    page.get_by_label("You move").select_option("Second")
    press(page, "Deal")
    play_to_the_end(page)
    game = saved().game()
    assert (game.is_over, saved().players[1]) == (True, "You")
    expect(page.locator(".status")).to_contain_text(("Champion won", "You won")[game.winner])
    claimed = sum(stone["owner"] is not None for stone in game.to_dict()["stones"])
    assert page.locator(".claimed").count() == page.locator(".moves").get_by_text("claimed stone").count() == claimed
    page.get_by_text("Review this game").click()
    expect(page.locator(".moves li")).to_have_count(len(saved().moves))


def test_a_tactic_game_in_which_every_tactic_card_is_used(page, sit, saved):
    hand = "JOKER SPY SHIELD BLIND MUD RECRUITER STRATEGIST BANSHEE TRAITOR P1"
    table = position(hand, "Y1 Y2 Y3 Y4 Y5 Y6", stone_9=("R1", "G1 B5"), stone_8=("", "N2"), tactic_deck="JOKER")
    table = Game.from_dict(table.to_dict() | {"tactics_played": [0, 10]})
    sit(Record.starting_at(table, ("You", "random")))
    card(page, "BANSHEE").click()
    expect(page.locator(".prompt")).to_contain_text("Discard a clan card or troop")
    page.keyboard.press("Escape")
    for move in ("RECRUITER", "draw clan", "draw tactic"):  # that empties the tactic deck, so the third is no choice
        play(page, move)
    expect(page.locator(".prompt")).to_contain_text("under its deck (2 to go)")
    script = ["return JOKER", "return P1", "BANSHEE", "discard G1", "TRAITOR", "move B5@2", "STRATEGIST", "move R1@3"]
    script += ["MUD@4", "BLIND@5", "SHIELD@6", "JOKER@7", "SPY@1"]
    for move in script:
        if saved().game().phase == "draw":
            play(page, "draw clan")
        play(page, move)
    record = saved()
    own = [move for made, move in enumerate(record.moves) if record.game(made).to_move == 0]
    assert [move for move in own if not move.startswith("draw")] == ["RECRUITER", *script]
    expect(page.locator(".modes .chip")).to_have_text(["MUD", "BLIND"])
    play_to_the_end(page)
    assert saved().game().is_over


def test_a_series_shows_the_end_of_each_round_and_the_score(page, sit, saved):
    sit(Record(Rules(rounds=2, expert=True), 7, NEW.players, []))
    while not page.get_by_text("Deal the next round").count():
        play_anything(page)
    assert page.locator(".claimed").count() >= 3
    expect(page.locator(".score")).to_contain_text("Round 1 of 2")
    play_to_the_end(page)
    mine, theirs = saved().game().points
    expect(page.locator(".score")).to_have_text(f"Round 2 of 2: You {mine}, Warrior {theirs}")


def test_hint_and_undo(page, sit, saved):
    sit(NEW)
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    press(page, "Hint")
    expect(page.locator(".ghost")).to_be_visible()
    play(page, f"{HAND[0]}@5")
    expect(page.locator(".ghost")).to_have_count(0)
    play(page, f"{HAND[1]}@5")
    press(page, "Undo")
    expect(page.locator(".moves li")).to_have_count(2)
    expect(card(page, HAND[1], ".hand")).to_be_visible()
    assert len(saved().moves) == 2
    press(page, "Redo")
    expect(page.locator(".moves li")).to_have_count(4)
    assert saved().moves[2] == f"{HAND[1]}@5"


def test_a_card_can_be_dragged_and_glides_unless_motion_is_reduced(page, sit, saved):
    sit(NEW)
    page.evaluate(
        """() => {
            const animate = Element.prototype.animate;
            window.glides = 0;
            Element.prototype.animate = function (...given) { window.glides++; return animate.apply(this, given); };
        }"""
    )
    card(page, HAND[0]).drag_to(page.locator(".nameplate").first)
    assert (saved().moves, page.locator(".dragged").count()) == ([], 0)
    for turn, motion in enumerate(("reduce", "no-preference")):
        page.emulate_media(reduced_motion=motion)
        card(page, HAND[turn]).hover()
        page.mouse.down()
        side = page.locator(".side.near").nth(2).bounding_box()
        page.mouse.move(side["x"] + 20, side["y"] + 20, steps=4)
        page.mouse.up()
        await_turn(page, 2 * turn + 1)
        assert (page.evaluate("glides") > 0) == bool(turn)
    assert saved().moves[::2] == [f"{HAND[0]}@3", f"{HAND[1]}@3"]
    expect(page.locator(".far .last")).to_have_attribute("data-card", saved().moves[-1][:2])


def test_the_keyboard_alone_plays(page, sit, saved):
    sit(NEW)
    for key in ("ArrowRight", "Enter", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    await_turn(page, 1)
    focused = page.locator(":focus")
    name = focused.get_attribute("data-card")
    for key in ("Enter", "Escape", "Enter", "9"):
        page.keyboard.press(key)
    await_turn(page, 3)
    assert saved().moves[::2] == [f"{HAND[1]}@3", f"{name}@9"]
    expect(page.get_by_role("group", name="Stone 9").get_by_role("group", name="You").get_by_role("img")).to_have_count(
        1
    )
    expect(page.locator("#announcer")).to_contain_text("on stone 9")


def test_a_reload_and_the_back_button_continue_the_game(page, sit):
    sit(NEW)
    play(page, f"{HAND[0]}@1")
    board = page.locator(".board").inner_html()
    page.reload()
    await_turn(page, 1)
    assert page.locator(".board").inner_html() == board
    page.get_by_role("link", name="Play", exact=True).click()
    expect(page.get_by_role("link", name="Continue")).to_be_visible()
    page.go_back()
    await_turn(page, 1)
    assert page.locator(".board").inner_html() == board


def test_a_move_made_while_the_server_is_away_counts_once_it_is_back(page, sit, server, saved, errors):
    sit(NEW)
    play(page, f"{HAND[0]}@1")
    server.kill()
    try:
        expect(page.locator("#connection")).to_contain_text("not answering")
        card(page, HAND[1]).click()
        place(page, "side", 0, 1).click()
    finally:
        server.start()
    await_turn(page, 3)
    expect(page.locator("#connection")).not_to_contain_text("not answering")
    assert saved().moves[::2] == [f"{HAND[0]}@1", f"{HAND[1]}@2"]
    errors[:] = [error for error in errors if "net::ERR_" not in error]  # Chromium's own word for a server that is gone


def test_redo_goes_out_when_a_restart_has_lost_it(page, sit, server, errors):
    sit(NEW)
    play(page, f"{HAND[0]}@1")
    press(page, "Undo")
    expect(page.get_by_role("button", name="Redo")).to_be_enabled()
    server.kill()
    server.start()
    expect(page.get_by_role("button", name="Redo")).to_be_disabled()
    errors[:] = [error for error in errors if "net::ERR_" not in error]


def test_two_tabs_and_a_double_click_make_one_move(page, sit, saved, errors):
    sit(NEW)
    other = page.context.new_page()
    other.goto(page.url)
    card(other, HAND[1]).click()
    card(page, HAND[0]).click()
    place(page, "side", 0, 0).dblclick()
    await_turn(page, 1)
    place(other, "side", 0, 8).dispatch_event("click")
    expect(other.get_by_role("alert")).to_contain_text("another tab")
    await_turn(other, 1)
    assert (saved().moves[::2], moves_listed(other)) == ([f"{HAND[0]}@1"], 2)
    assert "409" in errors.pop()


def test_an_opponent_that_fails_can_be_asked_again(page, sit, errors):
    sit(NEW)
    page.route("**/reply*", lambda route: route.fulfill(status=500), times=1)
    card(page, HAND[0]).click()
    place(page, "side", 0, 0).click()
    expect(page.get_by_role("alert")).to_contain_text("has met a fault")
    press(page, "Ask again")
    await_turn(page, 1)
    assert "500" in errors.pop()

import pytest
from browsing import Server, await_turn, card, place, press
from playwright.sync_api import expect
from recorded_games import random_record

from schotten_env import Rules
from schotten_env.records import read_record, write_records
from training.checkpoint import save_policy
from training.config.schema import NetworkConfig
from training.networks import seeded_policy

SERIES = Rules(expert=True, rounds=3, scoring="publisher")


@pytest.fixture
def server(tmp_path):
    agents, network = (
        {tmp_path / "series.safetensors": SERIES, tmp_path / "plain.safetensors": Rules()},
        NetworkConfig(),
    )
    for path, rules in agents.items():
        save_policy(path, seeded_policy(network, False, 0), **rules.to_dict())
    server = Server(tmp_path / "games", *agents)
    yield server
    server.kill()


def test_the_lobbies_offer_the_rules_that_an_agent_was_trained_for(page, server):
    page.goto("#/watch")
    expect(page.get_by_label("Rounds")).to_have_value("3")
    page.get_by_label("Moves second").select_option("agent-2")
    expect(page.get_by_label("Expert claims")).not_to_be_checked()
    page.goto("#/play")
    expect(page.get_by_label("Which of your agents")).to_be_visible()
    press(page, "Deal")
    await_turn(page)
    assert read_record(next(server.folder.glob("*.jsonl"))).rules == SERIES


def test_advice_is_only_ever_the_chosen_judges_and_one_for_another_game_gives_way(page):
    page.goto("#/set-up")
    card(page, "R7", ".palette").click()
    place(page, "hand", 0).click()
    held = []
    page.route("**/advice*", lambda route: held.append(route), times=1)
    press(page, "Advice")
    page.get_by_label("Judge").select_option("agent-2")
    press(page, "Advice")
    expect(page.locator(".advice")).to_contain_text("plain sees it")
    with page.expect_response("**/advice*"):
        held[0].continue_()
    page.wait_for_timeout(100)
    expect(page.locator(".advice")).to_contain_text("plain sees it")
    page.get_by_label("Tactic cards", exact=True).check()
    press(page, "Advice")
    expect(page.locator(".advice")).to_contain_text("Champion sees it")


def test_a_reviews_judge_is_named_and_stays_for_as_long_as_it_is_on_offer(page, server, errors):
    write_records(server.folder / "some.jsonl", [random_record(1).up_to(8)])
    page.goto("#/review/some/1")
    page.locator(".summary select").select_option("agent-2")
    page.get_by_text("Try again").first.click()
    expect(page.get_by_label("Second try")).to_contain_text("plain.safetensors")
    page.get_by_label("Second try").get_by_role("link").click()
    expect(page.locator(".heading")).to_contain_text("plain.safetensors")

    page.route("**/analysis*", lambda route: route.fulfill(status=404, json={"detail": "No agent."}), times=1)
    page.reload()
    expect(page.locator(".heading")).to_contain_text("The judging has stopped. No agent.")
    expect(page.locator("main progress, .judging")).to_have_count(0)
    assert "404" in errors.pop()
    page.goto("#/review/some/1/0/agent-9")
    expect(page.locator(".heading")).to_contain_text("Judged by Champion.")

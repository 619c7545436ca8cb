import pytest
from browsing import Server, await_turn, card, place, press
from playwright.sync_api import expect

from schotten_env import Rules
from schotten_env.records import read_record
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

"""A description holds all of an observation, and nothing else."""

import random
import re

import pytest
from moments import MAIN_RULES, TACTIC_PHASES, moments, plain, rules_id, with_hidden_cards_shuffled

from schotten_env import Game, IllegalMove, SchottenError, describe, env, rules_text
from schotten_env.core.worlds import visible_position
from schotten_env.text.answers import find_move
from schotten_env.text.spaces import Descriptions

SEATS = {"you": 0, "opponent": 1, None: None}
DECISIONS = {
    "play a card": "play",
    "STRATEGIST": "strategist",
    "BANSHEE": "banshee",
    "TRAITOR": "traitor",
    "RECRUITER, choose": "recruiter_draw",
    "RECRUITER, return": "recruiter_return",
    "choose the deck": "draw",
}


def read(text):
    """The position and the legal moves, from nothing but the text."""

    def found(pattern, default=None, within=text):
        match = re.search(pattern, within, re.MULTILINE)
        return match[1] if match else default

    def cards(listed):
        return [] if listed in (None, "none") else listed.split()

    def both(label, default):
        return re.findall(r"(?:you|opponent) (\w+)", found(rf"{label}: (.*)", "")) or [default] * 2

    stones = [
        {
            "sides": [cards(side) for side in re.match(r"you (.*?); opponent (.*?)\.", line).groups()],
            "modes": re.findall("BLIND|MUD", line),
            "owner": SEATS[found(r"Claimed by: (\w+)", within=line)],
            "first_complete": SEATS[found(r"Complete first: (\w+)", within=line)],
        }
        for line in re.findall(r"^Stone \d: (.*)", text, re.MULTILINE)
    ]
    jokers = [
        f"{player}, stone {number}"
        for number, stone in enumerate(stones, 1)
        for player, side in zip(SEATS, stone["sides"], strict=False)
        if "JOKER" in side
    ]
    decks, buried = {}, [[0, 0], [0, 0]]
    for deck, (name, unknown) in enumerate([("clan", "?"), ("tactic", "?T")]):
        line = found(rf"^Cards in the {name} deck: (.*)", "0")
        own = cards(found(r"lowest last: (.*?)\.", within=line))
        buried[0][deck], buried[1][deck] = len(own), int(found(r"opponent put under it: (\d)", 0, line))
        decks[f"{name}_deck"] = [unknown] * (int(found(r"(\d+)", within=line)) - len(own)) + own
    decision, waiting = found(r"^Your decision: (.*)"), found(r"^Your opponent is to move: (.*)\.")
    position = {
        "rules": {
            "tactics": "tactic deck" in text,
            "expert": "At the start of your turn" in text,
            "rounds": int(found(r"after (\d+) rounds", 1)),
            "scoring": "publisher" if "winner gets 5" in text else "stones",
        },
        "to_move": int(decision is None),
        "phase": waiting.replace(" ", "_") if waiting else next(DECISIONS[key] for key in DECISIONS if key in decision),
        "hands": [
            cards(found(r"^Your hand: (.*)\.")),
            ["?"] * int(found(r"hand: (\d+) clan")) + ["?T"] * int(found(r"clan, (\d+) tactic", 0)),
        ],
        "stones": stones,
        "play_order": cards(found(r"oldest first: (.*)\.")),
        "jokers_reversed": len(jokers) == 2 and found(r"older JOKER: (.*)\.") == jokers[1],
        "discard": cards(found(r"^Discards: (.*)\.")),
        "buried": buried,
        "tactics_played": [*map(int, both("Tactic cards played", 0))],
        "joker_played": [word == "yes" for word in both("Has played a JOKER", "no")],
        "points": [*map(int, both("Points", 0))],
        "rounds_played": int(found(r"Rounds finished: (\d+)", 0)),
        "opener": SEATS[found(r"Opened this round: (\w+)")],
        "quiet_passes": int(found(r"Passes in a row: (\d)", 0)),
        "claimed_this_turn": "This turn has claimed" in text,
        "pending": int(found(r"to come: (\d)", 0)),
    }
    return position | decks, (legal.split(", ") if (legal := found(r"^Legal moves: (.*)")) else [])


@pytest.mark.parametrize("tactics", [False, True])
def test_the_text_and_the_visible_position_each_give_the_observation_back_in_a_thousand_positions(tactics):
    dice, phases, texts, space = random.Random(0), [], [], Descriptions()
    while len(phases) < 1000:
        game = Game(len(phases), **dice.choice(MAIN_RULES) | {"tactics": tactics})
        while not game.is_over:
            if dice.random() < (0.15 if game.phase in ("play", "draw") else 0.5):
                phases.append(game.phase)
                for player in range(2):
                    obs = game.observe(player)
                    texts.append(text := describe(obs))
                    position, legal = read(text)
                    assert plain(Game.from_dict(position).observe(0)) == plain(obs), text
                    assert plain(Game.from_dict(visible_position(obs["observation"])).observe(0)) == plain(obs)
                    assert sorted(legal) == sorted(game.legal_moves() if player == game.to_move else [])
            game.play(dice.choice(game.legal_moves()))
    assert set(phases) == (TACTIC_PHASES - {"over"} if tactics else {"play"})
    assert all(text in space for text in texts[::20])
    for rare in ("older JOKER", "You put under", "opponent put under", "Under MUD", "Passes in a row") * tactics:
        assert any(rare in text for text in texts), rare


@pytest.mark.parametrize("rules", MAIN_RULES, ids=rules_id)
def test_no_text_or_refusal_changes_when_the_hidden_cards_are_dealt_afresh(rules):
    def told(game):
        played = env(view="text", **rules)
        played.reset(options={"position": game})
        agent, refusals = played.agent_selection, []
        for move in {"R1@1", "G5@5", "N9@9", "JOKER@2", "move B3@4", "discard Y2", "return P7", "pass"}:
            if move not in game.legal_moves():
                try:
                    find_move(move, game.observe(game.to_move))
                except IllegalMove as error:
                    refusals.append(str(error))
        assert refusals
        return played.observe(agent), visible_position(game.observe(game.to_move)["observation"]), refusals

    dice = random.Random(1)
    for game in [game for game in moments(rules) if not game.is_over][::3]:
        assert told(with_hidden_cards_shuffled(game, game.to_move, dice)) == told(game)


def test_a_description_reads_as_the_table_lies():
    stones = [{"sides": [["R7", "R8"], ["G1"]]}] + [{"sides": [[], []]}] * 8
    game = Game.from_dict({"to_move": 0, "hands": [["R9", "N5"], ["?", "?"]], "stones": stones})
    game.play("R9@1")
    assert "Stone 1: you R7 R8 R9; opponent G1. Complete first: you. Claimed by: you." in describe(game.observe(0))
    assert "Stone 1: you G1; opponent R7 R8 R9. Complete first: opponent. Claimed by: opponent." in describe(
        game.observe(1)
    )


def test_a_finished_game_offers_no_move():
    game = next(game for game in moments({}) if game.is_over)
    assert all(describe(game.observe(player)).endswith("The game is over.") for player in range(2))


def test_rules_that_are_given_must_be_the_observations():
    obs = Game(0, tactics=True, rounds=3).observe(0)
    assert describe(obs, tactics=True, rounds=3, first_player=1) == describe(obs)
    with pytest.raises(SchottenError, match="rounds=3, not 2"):
        describe(obs, rounds=2)
    with pytest.raises(SchottenError, match="card view"):
        describe({key: array[None] for key, array in obs.items()})


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"tactics": True}, "TRAITOR"),
        ({"tactics": True}, "dealt seven"),
        ({"expert": True}, "At the start of your turn"),
        ({"rounds": 3}, "after 3 rounds"),
        ({"rounds": 2, "scoring": "publisher"}, "winner gets 5"),
    ],
)
def test_the_rules_text_follows_the_options_and_names_no_card(rules, words):
    assert words in rules_text(**rules)
    assert words not in rules_text()
    assert not re.search(r"\b[RGBYPN]\d", rules_text(**rules))

"""The OpenSpiel game, against OpenSpiel's own checks and against our engine."""

import collections
import json
import pickle
import random

import numpy as np
import pyspiel
import pytest
from endings import ENDINGS, NEEDS_MEMORY, ending
from open_spiel.python.algorithms import exploitability, generate_playthrough, ismcts, mcts
from sample_agents import Lowest, Remembering

from schotten_env import Game, IllegalMove, SchottenError, make_bot
from schotten_env.core.notation import CARD_NAMES
from schotten_env.openspiel import as_bot, as_policy, load_game
from training import nash_conv, solve

NAME = "python_schotten_totten"
BURIED = ending(8, ["SPY", "JOKER", "JOKER"], 6) | {"buried": [[0, 0], [1, 1]]}
NAMED = ending(1) | {"hands": [["?", Game(0, start=ending(1)).to_dict()["clan_deck"][0]], ["?", "?"]]}
GAMES = {
    "base": {},
    "tactics": {"tactics": True},
    "series": {"tactics": True, "expert": True, "rounds": 2, "first_player": "random"},
    "small": {"start": "small"},
    "medium": {"start": "medium"},
    "large": {"start": "large"},
    "recruiter": {"start": NEEDS_MEMORY},
    "buried": {"start": BURIED},
    "named": {"start": NAMED},
}
every_game = pytest.mark.parametrize("rules", GAMES.values(), ids=GAMES)


def playout(game, seed):
    """Every state of a random game. It likes tactic cards, and the Recruiter most."""
    dice, state = random.Random(seed), game.new_initial_state()
    while not state.is_terminal():
        yield state.clone()
        liked = [
            each for each in state.legal_actions() if state.action_to_string(each).endswith(("RECRUITER", "tactic"))
        ]
        state.apply_action(dice.choice(liked if liked and dice.random() < 0.5 else state.legal_actions()))
    yield state


def knowledge(state, player):
    return state.information_state_string(player), state.information_state_tensor(player)


def dealt(cards, **rules):
    state = load_game(**rules).new_initial_state()
    for card in cards.split():
        state.apply_action(CARD_NAMES.index(card))
    return state


@every_game
def test_it_passes_openspiels_own_test(rules):
    pyspiel.random_sim_test(load_game(**rules), num_sims=3 if "start" in rules else 1, serialize=True, verbose=False)


@pytest.mark.parametrize("tactics", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_given_the_same_cards_it_is_our_game(seed, tactics):
    ours, state, bot = Game(seed, tactics=tactics), load_game(tactics=tactics).new_initial_state(), make_bot("random")
    decks = ours.to_dict()
    cards = [*decks["hands"][0], *decks["hands"][1]]
    while not state.is_terminal():
        if state.is_chance_node():
            possible = [CARD_NAMES[card] for card, _ in state.chance_outcomes()]
            pile = cards or decks["clan_deck" if possible[0][-1].isdigit() else "tactic_deck"]
            state.apply_action(CARD_NAMES.index(pile.pop(0)))
            continue
        assert (state.current_player(), state.legal_actions()) == (ours.to_move, sorted(ours.legal_actions()))
        assert state.observation_string(ours.to_move).split("Clan deck")[0] == str(ours).split("Clan deck")[0]
        state.apply_action(action := bot.act(ours.observe(ours.to_move)))
        ours.play(action)
    assert ours.is_over
    assert state.returns() == {0: [1, -1], 1: [-1, 1], None: [0, 0]}[ours.winner]


def test_each_unseen_card_is_as_likely_as_any_other():
    state = load_game(start=ENDINGS["jokers"]).new_initial_state()
    state.apply_action(state.legal_actions()[0])
    assert {state.action_to_string(card): chance for card, chance in state.chance_outcomes()} == pytest.approx(
        {"deal JOKER": 2 / 3, "deal SPY": 1 / 3}
    )
    assert dealt("R1 R2").chance_outcomes() == [(card, 1 / 52) for card in range(2, 54)]


def test_an_information_state_follows_ones_own_cards_and_no_others():
    mine, theirs = "R1 R2 R3 R4 R5 R6 ", "G1 G2 G3 G4 G5 G6"
    state, others_hand, my_hand = (
        dealt(mine + theirs),
        dealt(mine + "G1 G2 G3 G4 G5 B9"),
        dealt("R1 R2 R3 R4 R5 B9 " + theirs),
    )
    assert knowledge(state, 0) == knowledge(others_hand, 0) == knowledge(dealt("R6 R5 R4 R3 R2 R1 " + theirs), 0)
    assert knowledge(state, 1) == knowledge(my_hand, 1)
    for player, changed in ((0, my_hand), (1, others_hand)):
        assert all(
            one != other for one, other in zip(knowledge(state, player), knowledge(changed, player), strict=True)
        )


@every_game
def test_a_resampled_state_looks_the_same_to_its_player_alone(rules):
    game, sampler, changed = load_game(**rules), pyspiel.UniformProbabilitySampler(0, 0.0, 1.0), 0
    for seed in range(12 if "start" in rules else 2):
        for state in list(playout(game, seed))[:: -1 if "start" in rules else -23]:
            for player in range(2):
                other = state.resample_from_infostate(player, sampler)
                assert knowledge(other, player) == knowledge(state, player)
                assert other.observation_string(player) == state.observation_string(player)
                assert other.current_player() == state.current_player()
                changed += other.information_state_string(1 - player) != state.information_state_string(1 - player)
    assert changed > 5


def test_resampling_gives_every_history_that_fits_equally_often():
    state = next(each for each in playout(load_game(start="small"), 0) if len(each.history()) == 8)
    dice = random.Random(0)
    counts = collections.Counter(tuple(state.resample_from_infostate(0, dice.random).history()) for _ in range(1200))
    assert len(counts) == 2 * 3 * 2  # when the played card was dealt, then the other one, then the one drawn
    assert 70 < min(counts.values()) <= max(counts.values()) < 130


@pytest.mark.parametrize("start", [ENDINGS["base"], ENDINGS["jokers"], NEEDS_MEMORY])
def test_strings_and_tensors_tell_apart_the_states_that_the_solver_does(start):
    strings, left = {}, [load_game(start=start).new_initial_state()]
    while left:
        state = left.pop()
        left += [state.child(action) for action in state.legal_actions()]
        if state.current_player() >= 0 and state.information_state_string() not in strings:
            strings[state.information_state_string()] = np.float32(state.information_state_tensor()).tobytes()
    assert len(strings) == len(set(strings.values())) == solve(start).information_states


@pytest.mark.parametrize("agent", ["random", "champion", "nash"])
def test_openspiel_finds_the_same_nash_conv(agent):
    game = load_game(start=ENDINGS["base"])
    assert exploitability.nash_conv(game, as_policy(agent, game)) == pytest.approx(
        nash_conv(agent, ENDINGS["base"]), abs=1e-9
    )


def test_our_agents_play_in_a_game_that_wraps_ours():
    game = load_game(start="small")
    wrapped, policy = pyspiel.load_game(f"cached_tree(game={game})"), as_policy("nash", game)
    ours, theirs = (list(playout(each, 0))[4] for each in (game, wrapped))
    assert policy.action_probabilities(theirs) == policy.action_probabilities(ours)


def test_our_agents_play_its_ismcts():
    game, dice = load_game(), np.random.RandomState(0)
    searcher = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, dice), 2, 2, random_state=dice)
    bots = [as_bot("heuristic", game), searcher]
    state = game.new_initial_state()
    while not state.is_terminal():
        state.apply_action(
            dice.choice(state.legal_actions()) if state.is_chance_node() else bots[state.current_player()].step(state)
        )
    assert state.returns() == [1, -1]


def test_an_agent_that_remembers_is_reset_for_each_game_and_shown_all_of_it():
    game = load_game()
    bots = [as_bot(Remembering(), game) for _ in range(2)]
    assert [sum(pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)) for seed in range(2)] == [0, 0]
    state = [each for each in playout(game, 0) if each.current_player() == 1][4]
    assert as_policy(Remembering(), game).action_probabilities(state)[state.legal_actions()[0]] == 1


def test_games_and_states_travel_without_their_starts_file(tmp_path):
    (file := tmp_path / "a, (b).json").write_text(json.dumps(ENDINGS["jokers"]))
    game = pyspiel.load_game(NAME, {"start": str(file), "tactics": True})
    file.unlink()
    state = list(playout(game, 0))[-2]
    _, read = pyspiel.deserialize_game_and_state(pyspiel.serialize_game_and_state(game, state))
    for copy in (read, pickle.loads(pickle.dumps(state))):
        assert (str(copy), copy.history(), copy.legal_actions()) == (str(state), state.history(), state.legal_actions())
    assert pickle.loads(pickle.dumps(game)).rules == pyspiel.load_game(str(game)).rules == game.rules


def test_what_is_not_legal_is_refused_and_changes_nothing():
    state = dealt("R1 R2 R3 R4 R5 R6 G1 G2 G3 G4 G5")
    with pytest.raises(IllegalMove, match="Chance has no outcome 0"):
        state.apply_action(0)
    with pytest.raises(SchottenError, match="only where a player is to move"):
        as_bot("random", state.get_game()).step(state)
    state.apply_action(20)
    with pytest.raises(IllegalMove, match="G1"):
        state.apply_action(81)
    assert len(state.history()) == 12


@pytest.mark.parametrize("given", [{"expert": False}, {}])
def test_a_parameter_that_the_start_disagrees_with_is_refused(tmp_path, given):
    (file := tmp_path / "start.json").write_text(json.dumps(ENDINGS["expert"]))
    with pytest.raises(SchottenError, match=r"The start has expert=True.*load_game"):
        pyspiel.load_game(NAME, {"start": str(file)} | given)
    assert load_game(start=file).rules.expert


def test_openspiel_writes_a_playthrough():
    assert "IsTerminal() = True" in generate_playthrough.playthrough(f"{NAME}(start=small)", None, seed=0)


def test_a_policy_asks_about_an_information_state_once():
    class Counting(Lowest):
        def probabilities(self, obs):
            asked.extend(row.tobytes() for row in obs["observation"])
            return obs["action_mask"] / obs["action_mask"].sum(1, keepdims=True)

    asked, game = [], load_game(start=ENDINGS["base"])
    exploitability.nash_conv(game, as_policy(Counting(), game))
    assert 10 < len(asked) == len(set(asked))

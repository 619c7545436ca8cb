import hashlib
import random

import numba
import numpy as np
import pytest
from moments import MAIN_RULES, RULE_COMBINATIONS, moments, picks, plain, rules_id, with_hidden_cards_shuffled
from puzzles import play, position

import schotten_env
from schotten_env import BatchEnv, Game, observation_layout
from schotten_env.core.notation import parse_card
from schotten_env.engine.determinize import determinize, read_observation
from schotten_env.engine.state import blank_states

DIGESTS = ["6eb7ab43d24ee400", "71dfeb19d4887655", "513fefb5b0eadc5d", "7b60b81eb0d72076"]

each_game = pytest.mark.parametrize("rules", MAIN_RULES, ids=rules_id)


@numba.njit
def _imagine(observation, states, seed):
    read_observation(observation, states[0])
    determinize(states[0], seed)


def sampled_world(game, viewer, seed):
    """A game drawn from the viewer's observation alone. The viewer is its player 0."""
    states = blank_states(1, game.rules)
    _imagine(game.observe(viewer)["observation"], states, np.uint64(seed))
    return Game.from_state(states, game.rules)


def visible(game, viewer):
    """What the viewer knows, taken from the position and not from an observation, with the viewer first."""
    whole = game.to_dict()
    order = slice(None, None, -1 if viewer else 1)

    def mine(player):
        return None if player is None else player == viewer

    shared = ["discard", "play_order", "phase", "pending", "quiet_passes", "claimed_this_turn", "rounds_played"]
    return {
        **{key: whole[key] for key in shared},
        **{key: whole[key][order] for key in ["points", "tactics_played", "joker_played", "buried"]},
        "hand": whole["hands"][viewer],
        "their_mix": [len(card) > 2 for card in whole["hands"][1 - viewer]],
        "stones": [
            (stone["sides"][order], stone["modes"], mine(stone["owner"]), mine(stone["first_complete"]))
            for stone in whole["stones"]
        ],
        "decks": [
            (len(whole[key]), whole[key][::-1][:known])
            for key, known in zip(["clan_deck", "tactic_deck"], whole["buried"][viewer], strict=True)
        ],
        "turn": (mine(whole["opener"]), game.is_over or mine(game.to_move)),
    }


@each_game
def test_an_observation_decodes_to_the_visible_position(rules):
    """So different visible positions never share an observation."""
    for game in moments(rules):
        for viewer in range(2):
            assert visible(sampled_world(game, viewer, 0), 0) == visible(game, viewer)


@each_game
def test_sampled_worlds_hold_each_card_once_and_give_the_observation_again(rules):
    for seed, game in enumerate(moments(rules)):
        for viewer in range(2):
            world = sampled_world(game, viewer, seed)
            assert plain(world.observe(0)) == plain(game.observe(viewer))
            if not game.is_over:
                assert Game.from_dict(world.to_dict()).to_dict() == world.to_dict()


@each_game
def test_hidden_cards_change_nothing_that_a_player_gets(rules):
    dice, env, changed = random.Random(0), schotten_env.env(**rules), 0

    def given_to(agent, start):
        env.reset(options={"position": start})
        return plain([env.observe(agent), env.infos[agent], env.rewards[agent], env.agent_selection])

    for game in moments(rules):
        for viewer, agent in enumerate(env.possible_agents):
            other = with_hidden_cards_shuffled(game, viewer, dice)
            changed += other.to_dict()["hands"] != game.to_dict()["hands"]
            assert plain(other.observe(viewer)) == plain(game.observe(viewer))
            assert sampled_world(other, viewer, 5).to_dict() == sampled_world(game, viewer, 5).to_dict()
            if not game.is_over:
                assert given_to(agent, other) == given_to(agent, game)
    assert changed > 20


def test_another_seed_samples_another_world():
    assert sampled_world(Game(0), 0, 1).to_dict()["hands"] != sampled_world(Game(0), 0, 2).to_dict()["hands"]


@each_game
def test_only_the_mover_has_a_mask_and_everything_is_in_bounds(rules):
    space = schotten_env.env(**rules).observation_space("player_0")
    for game in moments(rules):
        for player in range(2):
            assert game.observe(player) in space
            assert game.observe(player)["action_mask"].any() == (player == game.to_move and not game.is_over)


def test_only_tactics_changes_the_layout_and_the_parts_tile_the_array():
    for rules in RULE_COMBINATIONS:
        assert observation_layout(**rules) == observation_layout(tactics=rules["tactics"])
    for tactics in (False, True):
        batch = BatchEnv(1, tactics=tactics)
        for hidden, array in [(False, batch.observe()["observation"]), (True, batch.state())]:
            parts = observation_layout(hidden=hidden, tactics=tactics).values()
            indices = np.arange(array.shape[1])
            assert np.array_equal(np.concatenate([indices[part.slice] for part in parts]), indices)


def test_named_parts_hold_what_they_say():
    game = play(position("R7 B2", "G4 N9", clan_deck="Y1 Y2 Y3 Y4"), "R7@3", "G4@9")
    env = schotten_env.env()
    env.reset(options={"position": game})
    layout = observation_layout(hidden=True)
    parts = {name: env.state()[part.slice].reshape(part.shape) for name, part in layout.items()}
    r7, b2, g4, n9, y1, y2, y3, y4 = (parse_card(name) for name in ["R7", "B2", "G4", "N9", "Y1", "Y2", "Y3", "Y4"])
    assert np.argwhere(parts["table"]).tolist() == [[0, 2, r7], [1, 8, g4]]
    assert np.flatnonzero(parts["hand"]).tolist() == [b2, y1]
    assert parts["play_order"][[r7, g4]].tolist() == [1, 2]
    assert np.flatnonzero(parts["their_hand"]).tolist() == [y2, n9]
    assert parts["deck_depth"][[y3, y4]].tolist() == [1, 2]


def test_a_seeds_deal_never_changes():
    assert Game(seed=7).to_dict()["hands"] == [
        ["G3", "G4", "B1", "B4", "Y4", "P9"],
        ["R5", "R9", "G1", "Y1", "P7", "N8"],
    ]


@pytest.mark.parametrize(("rules", "digest"), list(zip(MAIN_RULES, DIGESTS, strict=True)))
def test_deals_and_observations_never_change(rules, digest):
    """Checkpoints and published results depend on these bytes: later rounds and later games included."""
    batch, seen = BatchEnv(4, seed=[2**64 - 2, 2**64 - 1, 0, 1], **rules), hashlib.sha256()
    obs = batch.reset()
    for turn in range(300):
        seen.update(batch.state().tobytes() + obs["action_mask"].tobytes())
        obs = batch.step(picks(obs["action_mask"], turn))[0]
    assert seen.hexdigest()[:16] == digest

"""The feature view, in every environment."""

import copy
import hashlib
import pickle
import random

import gymnasium as gym
import numpy as np
import pytest
from moments import (
    MAIN_RULES,
    RULE_COMBINATIONS,
    aec_trace,
    gym_trace,
    moments,
    picks,
    plain,
    rules_id,
    stacked,
    with_hidden_cards_shuffled,
)
from puzzles import play, position, random_puzzle

import schotten_env
from schotten_env import BatchEnv, FeatureAgent, Game, IllegalMove, SchottenError, observation_layout
from training import evaluate

ID = "schotten_env:SchottenTotten-v0"
each_game = pytest.mark.parametrize("rules", MAIN_RULES, ids=rules_id)
every_game = pytest.mark.parametrize("rules", RULE_COMBINATIONS, ids=rules_id)


def at(game, **options):
    env = schotten_env.env(view="features", **game.rules.to_dict(), **options)
    env.reset(options={"position": game})
    return env


def part(obs, name, **rules):
    found = observation_layout(view="features", **rules)[name]
    return obs["observation"][..., found.slice].reshape(*obs["observation"].shape[:-1], *found.shape)


def reachable(game):
    """Each move that the view can make, with the numbers that make it."""
    env, found = at(game), {}

    def walk(numbers):
        env.reset(options={"position": game})
        for number in numbers:
            env.step(number)
        if env.game.to_dict() != game.to_dict():
            assert found.setdefault(env.game.last_move, numbers) == numbers
        else:
            for number in np.flatnonzero(env.last()[0]["action_mask"]).tolist():
                walk([*numbers, number])

    walk([])
    return found


def test_the_base_game_numbers_its_hand_by_slot():
    moves = reachable(position("N1 R7 G2", "B1", stone_2=("Y1 Y2 Y5", "")))
    assert moves == {
        f"{card}@{stone + 1}": [9 * slot + stone]
        for slot, card in enumerate(["R7", "G2", "N1"])
        for stone in range(9)
        if stone != 1
    }
    assert reachable(position(clan_deck="")) == {"pass": [54]}


def test_the_tactic_games_numbers():
    game = position(
        "R1 JOKER JOKER RECRUITER STRATEGIST BANSHEE TRAITOR", "N1", tactic_deck="MUD", stone_3=("G5 R9", "B2 Y2")
    )
    assert {"R1@2": [1], "JOKER@9": [17], "RECRUITER": [18], "TRAITOR": [45]}.items() <= reachable(game).items()
    assert {"move G5@1": [11, 0], "discard R9": [2, 9]}.items() <= reachable(play(game.copy(), "STRATEGIST")).items()
    assert reachable(play(game.copy(), "BANSHEE")) == {"discard B2": [2], "discard Y2": [11]}
    assert reachable(play(game.copy(), "TRAITOR"))["move Y2@3"] == [11, 2]
    assert reachable(play(game, "RECRUITER")) == {"draw clan": [0], "draw tactic": [1]}
    assert reachable(play(game, "draw tactic"))["return TRAITOR"] == [7]
    assert reachable(position("SPY"))["pass"] == [63]


@pytest.mark.parametrize("expert", [False, True])
def test_every_legal_move_can_be_made_in_exactly_one_way(expert):
    crowded = {f"stone_{n}": (f"R{n} G{n}", f"B{n} Y{n} {'P1' if n == 1 else 'N' + str(n)}") for n in range(1, 10)}
    extremes = [play(position(ruse, "P9", expert=expert, **crowded), ruse) for ruse in ("TRAITOR", "STRATEGIST")]
    assert len(extremes[0].legal_moves()) == 27 * 9
    for game in [*extremes, *moments({"tactics": True, "expert": expert})]:
        if not game.is_over:
            assert sorted(reachable(game)) == sorted(game.legal_moves())


def test_the_first_step_of_a_ruse_shows_each_cards_best_move_and_changes_no_game():
    game = play(position("TRAITOR", "N1", stone_1=("R7 R8", ""), stone_5=("", "R9 G1")), "TRAITOR")
    env, columns = at(game), observation_layout(view="features", tactics=True)["moves"].columns
    first = env.last()[0]
    env.step(4)
    second = env.last()[0]
    assert (env.game.to_dict(), env.agent_selection) == (game.to_dict(), "player_0")
    assert [part(obs, "game", tactics=True)[-1] for obs in (first, second, env.observe("player_1"))] == [0, 1, 0]
    assert np.array_equal(part(first, "moves", tactics=True)[4], part(second, "moves", tactics=True)[0])
    assert part(second, "moves", tactics=True)[:9, columns.index("stone")].tolist() == [n / 8 for n in range(1, 10)]


@each_game
def test_rows_are_zeros_where_the_mask_is_and_all_lies_in_the_space(rules):
    dice = random.Random(0)
    games = [game for game in moments(rules) if not game.is_over]
    games += [] if rules.get("tactics") else [random_puzzle(dice, tactics=False, **rules) for _ in range(50)]
    for env in map(at, games):
        for agent in env.agents:
            obs = env.observe(agent)
            assert obs in env.observation_space(agent)
            assert np.array_equal(part(obs, "moves", **rules).any(1), obs["action_mask"])
            assert obs["action_mask"].any() == (agent == env.agent_selection)


@pytest.mark.parametrize(("tactics", "actions"), [(False, 55), (True, 64)])
def test_the_layout_tiles_the_array_and_names_every_column(tactics, actions):
    layout, env = observation_layout(view="features", tactics=tactics), gym.make(ID, view="features", tactics=tactics)
    assert (list(layout), env.action_space.n, layout["moves"].shape[0]) == (
        ["game", "stones", "moves"],
        actions,
        actions,
    )
    assert [0, *(each.slice.stop for each in layout.values())] == [
        *(each.slice.start for each in layout.values()),
        *env.observation_space["observation"].shape,
    ]
    assert all(len(set(each.columns)) == len(each.meanings) == each.shape[-1] for each in layout.values())
    with pytest.raises(SchottenError, match="always in the card view"):
        observation_layout(view="features", hidden=True)


@every_game
def test_hidden_cards_change_nothing(rules):
    dice = random.Random(0)
    for game in {game.phase: game for game in moments(rules)[1:] if not game.is_over}.values():
        for viewer, agent in enumerate(["player_0", "player_1"]):
            envs = at(game), at(with_hidden_cards_shuffled(game, viewer, dice))
            assert plain(envs[0].observe(agent)) == plain(envs[1].observe(agent))
            if viewer == game.to_move and game.phase in ("strategist", "traitor"):
                for env in envs:
                    env.step(env.last()[0]["action_mask"].argmax())
                assert plain(envs[0].observe(agent)) == plain(envs[1].observe(agent))


@every_game
@pytest.mark.parametrize("view", ["cards", "features"])
def test_copies_go_on_alike_from_any_step(rules, view):
    options = rules | {"view": view, "reward": "stones"}
    start = [game for game in moments(rules) if game.phase in ("traitor", "play")][-1]
    start = next((game for game in moments(rules) if game.phase == "traitor"), start)
    aec, single = schotten_env.env(**options), gym.make(ID, opponent="noisy:0.5:heuristic", **options)
    for env in (aec, single):
        env.reset(seed=0, options={"position": start})
    aec_trace(aec, 1)  # in the feature view, a card has now been lifted
    gym_trace(single, 1)
    for env, trace in ((aec, aec_trace), (single, gym_trace)):
        twins = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
        assert trace(twins[0], 6) == trace(twins[1], 6) == trace(env, 6)


@each_game
def test_a_batch_equals_aec_games(rules):
    options = rules | {"view": "features", "reward": "stones"}
    batch, envs = BatchEnv(3, seed=[10, 11, 12], **options), [schotten_env.env(**options) for _ in range(3)]
    obs = batch.reset()
    for game, env in enumerate(envs):
        env.reset(seed=10 + game)
    for turn in range(300):
        assert [plain({key: rows[game] for key, rows in obs.items()}) for game in range(3)] == [
            plain(env.last()[0]) for env in envs
        ]
        assert [batch.game(game).last_move for game in range(3)] == [env.game.last_move for env in envs]
        actions = picks(obs["action_mask"], turn)
        obs, rewards, done, _ = batch.step(actions)
        for game, env in enumerate(envs):
            env.step(actions[game])
            assert (rewards[game].tolist(), done[game]) == (list(env.rewards.values()), env.game.is_over)
            if done[game]:
                env.reset()


@pytest.mark.parametrize(("tactics", "digest"), [(False, "7827577e78913e3b"), (True, "6e35c459d3f7974a")])
def test_the_view_never_changes(tactics, digest):
    """Networks trained elsewhere depend on these bytes."""
    batch = BatchEnv(8, seed=range(8), view="features", tactics=tactics, expert=True, rounds=2)
    obs, seen = batch.reset(), hashlib.sha256()
    for turn in range(400):
        seen.update(obs["observation"].tobytes() + obs["action_mask"].tobytes())
        obs = batch.step(picks(obs["action_mask"], turn))[0]
    assert seen.hexdigest()[:16] == digest


@pytest.mark.parametrize("number", [54, 55, -1, 486, 10**30])
def test_an_illegal_number_raises_and_changes_nothing_or_forfeits(number):
    env = at(Game(0))
    with pytest.raises(IllegalMove, match="in the feature view"):
        env.step(number)
    assert aec_trace(env) == aec_trace(at(Game(0)))
    env = at(Game(0), illegal_action="forfeit")
    env.step(number)
    assert (env.game.ending, env.game.winner, env.game.last_move) == ("forfeit", 1, None)


def test_one_illegal_number_changes_no_game_of_a_batch():
    batch = BatchEnv(2, view="features", tactics=True)
    before = plain(batch.reset(options={"position": play(position("TRAITOR", "N1", stone_1=("", "R1")), "TRAITOR")}))
    with pytest.raises(IllegalMove, match="in game 1"):
        batch.step([0, 1])
    assert plain(batch.observe()) == before


def test_a_hand_beyond_the_views_numbers_is_refused():
    large = "R1 R2 R3 R4 R5 R6 R7"
    with pytest.raises(SchottenError, match="larger than a full one"):
        at(position("G1", large))
    with pytest.raises(SchottenError, match="larger than a full one"):
        FeatureAgent(lambda obs: [0]).act(position(large).observe(0))


def greedy(obs, **rules):
    gain = part(obs, "moves", **rules)[..., observation_layout(view="features", **rules)["moves"].columns.index("fit")]
    return np.where(obs["action_mask"], gain, -np.inf).argmax(-1)


@each_game
def test_a_feature_agent_moves_as_its_function_does_in_the_environment(rules):
    games = [game for game in moments(rules) if not game.is_over]
    actions = FeatureAgent(lambda obs: greedy(obs, **rules), **rules).act_batch(stacked(games))
    for game, action in zip(games, actions, strict=True):
        env = at(game)
        while env.game.to_dict() == game.to_dict():
            env.step(greedy(env.last()[0], **rules))
        assert env.game.last_move == schotten_env.move_text(action)


def test_a_feature_agent_is_an_ordinary_agent_and_brings_its_game_along():
    agent = FeatureAgent(lambda obs: greedy(obs, tactics=True), tactics=True)
    assert evaluate(agent, "random", games=40)[0]["score"] > 0.8
    env = gym.make(ID, opponent=agent, tactics=True)
    env.reset(seed=0)
    assert any(step[2] is True for step in gym_trace(env, 90) if len(step) == 5)
    with pytest.raises(SchottenError, match="only with tactics=True"):
        agent.act(Game(0).observe(0))


@pytest.mark.parametrize(
    ("answer", "cause"), [([54], "illegal action 54"), ([0.5], "action numbers"), ([0, 0], "2 actions")]
)
def test_a_bad_answer_of_a_feature_agent_is_an_error(answer, cause):
    with pytest.raises(SchottenError, match=cause):
        FeatureAgent(lambda obs: answer).act(Game(0).observe(0))

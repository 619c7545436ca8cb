import numpy as np
import pytest
import torch
from moments import MAIN_RULES, moments, rules_id, stacked
from puzzles import position
from solved_endgames import forced_wins

import training
from schotten_env import Game, Games, Rules, move_text, parse_move
from schotten_env.bots.endgame import LOSS, solve_endgames
from schotten_env.core.notation import parse_card
from schotten_env.engine.layout import AT
from training.agents.loading import network_of
from training.config.schema import NetworkConfig
from training.networks.inputs import Inputs
from training.networks.policy import Output, Policy
from training.search.agent import SearchAgent
from training.search.halving import search
from training.search.worlds import sample_worlds


def worlds_of(game, count, belief_logits=None):
    policy = CountsPoints()
    if belief_logits is not None:
        policy.guess_hand = lambda *_: belief_logits[None]
    return sample_worlds(policy, game.observe(game.to_move), np.random.default_rng(0), count, False).states


@pytest.mark.parametrize("rules", MAIN_RULES, ids=rules_id)
def test_search_gives_the_same_legal_move_whatever_it_was_asked_before(rules):
    agent = training.load_agent("search:6:champion", seed=3, **rules)
    by_phase = {(game.phase, index % 3): game for index, game in enumerate(moments(rules)) if not game.is_over}
    games = list(by_phase.values())
    actions = agent.act_batch(stacked(games)).tolist()
    assert agent.act_batch(stacked(games[::-1])).tolist() == actions[::-1]
    assert all(move_text(action) in game.legal_moves() for game, action in zip(games, actions, strict=True))


@pytest.mark.parametrize("rules", [{}, {"expert": True}, {"tactics": True}], ids=rules_id)
def test_search_finds_the_forced_win(rules):
    agent = training.load_agent("search:champion", **rules)
    for solved in forced_wins(5, seed=1, **rules):
        assert move_text(agent.act(solved.game.observe(solved.game.to_move))) in solved.best_moves


@pytest.mark.parametrize("rules", MAIN_RULES, ids=rules_id)
def test_search_shows_the_values_and_the_improved_policy_behind_its_move(rules):
    agent, games = training.load_agent("search:24:champion-v2", seed=1, **rules), moments(rules)
    games = Games.from_games([*games[:: len(games) // 12], next(game for game in games if game.is_over)])
    obs, over = games.observe(), games.is_over
    found, legal = agent.search(obs), (obs["action_mask"] > 0) & ~over[:, None]
    assert found["actions"].tolist() == agent.act_batch(obs).tolist()
    assert found["probabilities"].sum(1) == pytest.approx(1 - over, abs=1e-5)
    assert (found["probabilities"].max(1) == found["probabilities"][np.arange(len(games)), found["actions"]]).all()
    assert np.isnan(found["values"][~legal]).all()
    assert (abs(found["values"][found["probabilities"] > 0]) <= 1).all()


def test_in_a_solved_endgame_every_move_has_its_exact_value():
    agent = training.load_agent("search:2:champion")
    for solved in forced_wins(5, seed=1):
        [values] = agent.search(stacked([solved.game]))["values"]
        assert {move_text(action) for action in np.flatnonzero(values == 1)} == set(solved.best_moves)
        assert np.flatnonzero(~np.isnan(values)).tolist() == sorted(solved.game.legal_actions())


def test_a_dropped_move_is_valued_against_the_best_in_the_worlds_that_they_shared():
    game, luck = Game(0), np.array([0.5, 0.5, -0.5, -0.5])
    actions, skill = np.array(game.legal_actions()[:3]), np.array([-0.2, 0.1, -0.1])

    def sample_worlds(count):
        worlds = Games.from_games([game] * count)
        worlds.states["seed"] = np.arange(count)
        return worlds

    def roll_out(games):
        return luck[games.states["seed"]] + skill[np.searchsorted(actions, games.states["last_action"])]

    trials = search(actions, np.zeros(3), sample_worlds, roll_out, 4, [(3, 0.5), (1, 1)], keep=actions[0])
    assert trials.actions.tolist() == actions[[1, 0, 2]].tolist()
    assert np.isnan(trials.results).sum(1).tolist() == [0, 0, 2]
    assert trials.values() == pytest.approx([0.1, -0.2, -0.1])


def test_in_lost_endgames_it_finds_more_of_the_networks_mistakes_than_the_network_does():
    network, searcher = (training.load_agent(name) for name in ("champion-v1", "search:champion-v1"))
    games = Games(400, seed=0)
    while len(early := np.flatnonzero(~games.is_over & (games.states["deck_sizes"][:, 0] > 0))):
        (some := games[early]).step(network.act_batch(some.observe()))
        games[early] = some
    games = games[~games.is_over]
    lost, escapes = games[solve_endgames(games.observe()["observation"], 50_000)[1] == LOSS], []
    for agent in (network, searcher):
        played = lost.copy()
        while not played.is_over.all():
            obs = played.observe()
            played.step(np.where(played.to_move == lost.to_move, agent.act_batch(obs), network.act_batch(obs)))
        escapes.append(played.rewards[np.arange(len(lost)), lost.to_move] > 0)
    assert (escapes[1] >= escapes[0]).all()
    assert escapes[1].sum() > escapes[0].sum()


def test_the_opponents_last_moves_tell_more_of_their_hand_than_the_belief_head():
    agent, games, rng = training.load_agent("champion-v2"), Games(80, seed=0), np.random.default_rng(0)
    for _ in range(30):
        games.step(agent.act_batch(games.observe()))
    policy, guessed = network_of(agent), np.zeros(2)
    for game in (playing := games[~games.is_over]):
        seen, hand = game.observe(game.to_move), game.get_state()["hands"][0, 1 - game.to_move]
        both = (sample_worlds(policy, seen, rng, 48, False, infer) for infer in (False, True))
        guessed += [np.bitwise_count(worlds.states["hands"][:, 1] & hand).mean() / len(playing) for worlds in both]
    assert guessed[1] > guessed[0] + 0.1


def test_search_keeps_to_a_narrowed_mask_in_a_solved_endgame():
    agent = training.load_agent("search:2:champion")
    for solved in forced_wins(5, seed=1):
        obs = solved.game.observe(solved.game.to_move)
        obs["action_mask"][agent.act(obs)] = 0
        assert obs["action_mask"][agent.act(obs)]


def test_looking_ahead_finds_a_win_that_its_policy_ranks_below_another_move():
    game = position(
        "R9 G1",
        "B1 B2",
        stone_1=("G7 G8 G9", ""),
        stone_2=("Y7 Y8 Y9", ""),
        stone_3=("R7 R8", "P1"),
        **{f"stone_{n}": (f"N{n} P{n} B{n}", "") for n in range(4, 9)},
        owners={1: 0, 2: 0, 4: 1, 5: 1, 7: 0, 8: 1},
    )
    agent = training.load_agent("search:champion")
    agent.policy.logit.weight.data *= -0.01
    assert move_text(agent.act(game.observe(0))) == "R9@3"


class CountsPoints(Policy):
    """Has no favourite move, and values a game by the lead in points."""

    def __init__(self):
        super().__init__(NetworkConfig(), False)
        self.scale = torch.nn.Parameter(torch.tensor(0.1))

    def encode(self, observations, masks, hidden=None):
        inputs = Inputs.from_masks(masks)
        inputs.per_game["lead"] = torch.from_numpy(observations[:, AT.points + 1] - observations[:, AT.points + 3])
        return inputs

    def forward(self, inputs):
        value = self.scale * inputs.per_game["lead"]
        return Output(torch.zeros(len(inputs.game_of_move)), value, value)


@pytest.mark.parametrize(("plays_for_points", "move"), [(False, "R9@3"), (True, "B9@7")])
def test_in_a_series_a_network_that_knows_points_takes_one_more_stone_before_it_ends_the_round(plays_for_points, move):
    game = position(
        "R9 B9",
        "G1 G2",
        clan_deck="",
        stone_1=("G7 G8 G9", ""),
        stone_2=("Y7 Y8 Y9", ""),
        stone_3=("R7 R8", "P1 P3 N5"),
        stone_7=("B7 B8", "N1 N3 P5"),
        **{f"stone_{n}": ("", f"R{n - 3} B{n - 3} Y{n - 3}") for n in (4, 5, 8, 9)},
        owners={1: 0, 2: 0, 4: 1, 5: 1, 8: 1, 9: 1},
        rounds=3,
    )
    policy = CountsPoints()
    policy.plays_for_points = plays_for_points
    obs = game.observe(0)
    obs["action_mask"] *= np.isin(np.arange(487), [parse_move("R9@3"), parse_move("B9@7")])
    assert move_text(SearchAgent(policy, worlds=4).act(obs)) == move


@pytest.mark.parametrize("tactics", [False, True])
def test_every_sampled_world_looks_like_the_real_game(tactics):
    for game in moments({"tactics": tactics}):
        if not game.is_over:
            world = Game.from_state(worlds_of(game, 1), Rules(tactics=tactics))
            Game.from_dict(world.to_dict())  # which checks that each card is in one place
            assert np.array_equal(world.observe(0)["observation"], game.observe(game.to_move)["observation"])


def test_worlds_are_uniform_but_for_the_belief():
    game, card = position("R1 R2 R3 R4 R5 R6", "G1 G2 G3 G4 G5 G6"), parse_card("B9")
    belief_logits = np.zeros(54)
    assert (worlds_of(game, 4000)["hands"][:, 1] >> card & 1).mean() == pytest.approx(6 / 48, abs=0.02)
    belief_logits[card] = 5
    assert (worlds_of(game, 400, belief_logits)["hands"][:, 1] >> card & 1).mean() > 0.95

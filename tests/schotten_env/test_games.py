"""`Games`, against `Game` and the environments."""

import copy
import pickle
import random

import numpy as np
import pytest
from endings import ENDINGS
from moments import MAIN_RULES, RULE_COMBINATIONS, moments, picks, plain, rules_id, with_hidden_cards_shuffled

import schotten_env
from schotten_env import BatchEnv, Game, Games, IllegalMove, SchottenError, describe, move_text

every_kind = pytest.mark.parametrize("rules", MAIN_RULES, ids=rules_id)


def positions(games):
    return [game.to_dict() for game in games]


def row_of(obs, row):
    return plain({key: rows[row] for key, rows in obs.items()})


@pytest.mark.parametrize("view", ["cards", "features"])
@pytest.mark.parametrize("rules", [*RULE_COMBINATIONS, {"start": "medium"}], ids=rules_id)
def test_it_agrees_with_single_games_move_for_move(rules, view):
    games, envs = Games(2, seed=[5, 6], **rules), [schotten_env.env(view=view, **rules) for _ in range(2)]
    singles, dice = [Game(seed, **rules) for seed in (5, 6)], np.random.default_rng(0)
    for env, single in zip(envs, singles, strict=True):
        env.reset(seed=single.seed)
    while not games.is_over.all():
        assert games.to_move.tolist() == [single.to_move for single in singles]
        obs, others = games.observe(view=view), games.observe(1 - games.to_move)
        actions = (obs["action_mask"] * (1 + dice.random(obs["action_mask"].shape))).argmax(1)
        games.step(actions, view)
        for row in (row for row in range(2) if not singles[row].is_over):
            env, single = envs[row], singles[row]
            assert row_of(obs, row) == plain(env.last()[0])
            assert row_of(others, row) == plain(single.observe(1 - single.to_move))
            env.step(actions[row])
            if plain(env.game.observe(0)) != plain(single.observe(0)):  # unless a card was only lifted
                single.play(env.game.last_move)
    assert positions(games) == positions(singles)
    assert games.rewards.tolist() == [{0: [1, -1], 1: [-1, 1], None: [0, 0]}[single.winner] for single in singles]


def test_it_has_the_deals_of_a_batch_and_never_restarts():
    games, batch = Games(16, seed=3, start="small"), BatchEnv(16, seed=3, start="small")
    assert plain(games.observe()) == plain(batch.reset())
    assert not games.rewards.any()
    while not games.is_over.all():
        games.step(games.observe()["action_mask"].argmax(1))
    finished = positions(games)
    games.step(np.full(16, -7))
    assert positions(games) == finished


def test_indexing_copies_and_assigning_puts_in():
    games = Games(5, seed=range(5), expert=True)
    for rows, seeds in [(slice(3, None), [3, 4]), ([4, -5, 4], [4, 0, 4]), (np.arange(5) < 2, [0, 1]), ([], [])]:
        assert [game.seed for game in games[rows]] == seeds
    for part in (games[:], games[np.arange(5)], games.copy(), copy.copy(games), pickle.loads(pickle.dumps(games))):
        part.step(part.observe()["action_mask"].argmax(1))
    games[-1].play(games[-1].legal_moves()[0])
    assert positions(games) == positions(Game(seed, expert=True) for seed in range(5))
    games[np.arange(5) > 2] = Games(2, seed=[8, 9], rounds=2)
    games[0], games[games.is_over] = Game(7), Games(0)
    assert [game.seed for game in games] == [7, 1, 2, 8, 9]
    assert [games[row].rules for row in (0, 1, 3)] == [
        Game(0, **each).rules for each in ({}, {"expert": True}, {"rounds": 2})
    ]


def test_from_games_takes_games_and_positions_with_their_own_rules():
    given = [Game(1, rounds=2), ENDINGS["expert"], Game(2, start="small")]
    assert positions(Games.from_games(given)) == positions([given[0], Game.from_dict(given[1]), given[2]])
    assert Games.from_games(given[2:])[0].rules == given[2].rules


def test_a_lifted_card_stays_with_its_game_through_copies_and_worlds():
    games = Games.from_games(game for game in moments(MAIN_RULES[3]) if game.phase == "strategist")
    first_step = games.observe(view="features")
    games.step(first_step["action_mask"].argmax(1), "features")
    assert plain(games.observe(view="features")) != plain(first_step)
    for other in (games[:], pickle.loads(pickle.dumps(games)), games.determinize(seed=0)):
        assert plain(other.observe(view="features")) == plain(games.observe(view="features"))


def test_the_text_view_describes_each_game_and_reads_answers():
    games, cards = Games(3, seed=0), Games(3, seed=0)
    assert games.observe(view="text")["observation"] == tuple(describe(game.observe(0)) for game in games)
    actions = picks(cards.observe()["action_mask"], 0)
    games.step([f"Move: {move_text(action)}" for action in actions], "text")
    cards.step(actions)
    assert positions(games) == positions(cards)


@every_kind
@pytest.mark.parametrize("player", [None, 0, 1])
def test_a_world_depends_on_nothing_that_its_player_has_not_seen(rules, player):
    real, dice = moments(rules), random.Random(0)
    players = [game.to_move if player is None else player for game in real]
    other = [with_hidden_cards_shuffled(game, own, dice) for game, own in zip(real, players, strict=True)]
    games = Games.from_games(real)
    worlds = games.determinize(player, seed=1)
    assert positions(worlds) == positions(Games.from_games(other).determinize(player, seed=1))
    assert plain(worlds.observe(players)) == plain(games.observe(players))
    alone = [game.determinize(own, seed) for seed, (game, own) in enumerate(zip(real, players, strict=True))]
    assert positions(games.determinize(player, seed=range(len(real)))) == positions(alone)


def test_each_row_and_seed_gives_another_world():
    games = Games(1, seed=0)[np.zeros(16, int)]
    made = [games.determinize(seed=seed) for seed in (1, 2)] + [Games.from_observations(games.observe(), seed=3)]
    assert len({tuple(game.to_dict()["hands"][1]) for worlds in made for game in worlds}) == 48


@every_kind
@pytest.mark.parametrize("player", [0, 1])
def test_from_observations_gives_games_that_look_the_same_to_player_0(rules, player):
    games = Games.from_games(moments(rules))
    worlds = Games.from_observations(obs := games.observe(player), seed=0)
    assert plain(worlds.observe(0)) == plain(obs)
    assert games.is_over.any()
    assert worlds.rewards[:, 0].tolist() == games.rewards[:, player].tolist()
    assert positions(Game.from_dict(position) for position in positions(worlds)) == positions(worlds)
    while not worlds.is_over.all():
        worlds.step(worlds.observe()["action_mask"].argmax(1))


@pytest.mark.parametrize("view", ["cards", "features"])
@pytest.mark.parametrize("action", [-1, -(2**63), 2**62, 5000, "pass"])
def test_an_illegal_action_changes_no_game_or_else_forfeits(view, action):
    games = Games(3, seed=0)
    before, masks = positions(games), games.observe(view=view)["action_mask"]
    actions = [*masks.argmax(1)[:2], masks.shape[1] - 1 if action == "pass" else action]
    with pytest.raises(IllegalMove, match="in game 2"):
        games.step(actions, view)
    assert positions(games) == before
    games.step(actions, view, illegal_action="forfeit")
    assert games.rewards.tolist() == [[0, 0], [0, 0], [-1, 1]]
    with pytest.raises(SchottenError, match="row 2 was forfeited"):
        Games.from_observations(games.observe())


MISTAKES = {
    "The number of games": [lambda _: Games(-1), lambda _: Games(2.0), lambda _: Games(10**9)],
    "seed": [lambda _: Games(2, seed=[1]), lambda games: games.determinize(seed=-1)],
    "3 whole numbers": [
        *(lambda games, wrong=wrong: games.step(wrong) for wrong in (0, [0], [[0]] * 3, [0.0] * 3, [True] * 3, "abc")),
        lambda games: games.step([[0], [], 1], "features"),
    ],
    "Choose among 3": [
        lambda games, wrong=wrong: games[wrong]
        for wrong in (3, -4, [0, 3], [True], 1.0, "a", None, True, (0, 1), [[0]])
    ],
    "'player' must be": [
        *(
            lambda games, wrong=wrong: games.observe(wrong)
            for wrong in (2, -1, [0, 1], 0.0, True, "features", [[0]] * 3)
        ),
        lambda games: games.determinize([0, 1, 2]),
    ],
    "'view' must be": [lambda games: games.observe(view="pixels"), lambda games: games.step([0] * 3, view=[])],
    "a Games of 2": [
        lambda games, other=other: games.__setitem__([0, 1], other) for other in (Games(3), None, [Game(0)])
    ],
    "tactics=False": [lambda games: games.__setitem__(0, Game(0, tactics=True))],
    "all with tactic cards": [
        lambda _, given=given: Games.from_games(given) for given in ([], [Game(), Game(tactics=True)])
    ],
    "takes a list": [lambda games: Games.from_games(games[0]), lambda games: Games.from_games(games[0].to_dict())],
    "stacked observations": [lambda games: Games.from_observations(games[0].observe(0))],
    "card view": [lambda games: Games.from_observations(games.observe(view="features"))],
    "no possible position": [
        lambda games: Games.from_observations(games.observe() | {"observation": games.observe()["observation"] + 1})
    ],
}


@pytest.mark.parametrize("cause", MISTAKES)
def test_wrong_shapes_types_and_indices_get_a_clear_error(cause):
    games = Games(3, seed=0)
    for mistake in MISTAKES[cause]:
        with pytest.raises(SchottenError, match=cause):
            mistake(games)
    assert positions(games) == positions(Games(3, seed=0))


@pytest.mark.parametrize("view", ["cards", "features", "text"])
def test_no_games_at_all_work_too(view):
    none = Games(4, seed=0)[:0].determinize()
    none.step([], view)
    assert len(none.observe(view=view)["action_mask"]) == len(none.rewards) == len(none.copy()) == 0


def test_a_world_from_the_real_games_seed_does_not_foresee_its_next_round():
    def next_hands(games):
        while any(position["rounds_played"] == 0 for position in positions(games)):
            games.step(games.observe()["action_mask"].argmax(1))
        return games[0].to_dict()["hands"]

    real = Games(1, seed=0, rounds=2)
    worlds = [real.determinize(seed=0), Games.from_observations(real.observe(), seed=0)]
    worlds.append(Games.from_games([real[0].determinize(0, real[0].seed)]))
    assert next_hands(real) not in [*map(next_hands, worlds)]

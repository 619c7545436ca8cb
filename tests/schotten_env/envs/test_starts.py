"""Games that begin from a position, in every environment."""

import collections
import copy
import json
import pickle

import gymnasium as gym
import numpy as np
import pytest
from endings import ENDINGS

import schotten_env
from schotten_env import BatchEnv, Game, Rules, SchottenError

ID = "schotten_env:SchottenTotten-v0"
SMALL = Game(0, start="small").to_dict()


def dealt(game):
    written = game.to_dict()
    return (*map(frozenset, written["hands"]), tuple(written["clan_deck"]))


def test_a_seed_deals_the_unknown_cards_and_every_deal_is_as_likely():
    batch = BatchEnv(8400, seed=0, start="medium")
    batch.reset()
    counts = collections.Counter(row.tobytes() for row in batch.state())
    assert len(counts) == 15 * 6 * 2
    assert np.var([*counts.values()]) / np.mean([*counts.values()]) == pytest.approx(1, abs=0.3)  # as Poisson's
    assert dealt(Game(7, start="small")) == dealt(Game(7, start="small-v1")) != dealt(Game(8, start="small"))


def test_a_numbered_start_deals_the_same_for_good():
    assert [Game(0, start=f"{name}-v1").to_dict()["hands"] for name in ("small", "medium", "large", "mini")] == [
        [["G8", "Y3"], ["R4", "B4"]],
        [["R4", "B3"], ["Y5", "Y6"]],
        [["G4", "Y5"], ["R6", "B3"]],
        [["G6", "B4", "B5", "Y4", "P6", "N5"], ["R5", "B3", "Y2", "Y6", "N1", "N6"]],
    ]


def test_named_cards_stay_where_they_are():
    start = {key: SMALL[key] for key in ("stones", "discard", "to_move")}
    start |= {"hands": [[SMALL["hands"][0][0], "?"], ["?", "?"]], "clan_deck": ["?", SMALL["clan_deck"][1], "?"]}
    games = [Game(seed, start=start).to_dict() for seed in range(200)]
    assert all(SMALL["hands"][0][0] in game["hands"][0] for game in games)
    assert [len({game["clan_deck"][place] for game in games}) for place in range(3)] == [5, 1, 5]
    assert {dealt(Game(seed, start=Game.from_dict(SMALL))) for seed in range(9)} == {dealt(Game.from_dict(SMALL))}


def test_a_file_and_a_dict_are_the_same_start_and_bring_their_rules(tmp_path):
    (file := tmp_path / "start.json").write_text(json.dumps(ENDINGS["jokers"]), "utf-8-sig")
    rules = [Game(0, start=start).rules for start in (file, str(file), ENDINGS["jokers"])]
    assert rules == [Rules(tactics=True, start=ENDINGS["jokers"])] * 3


def test_every_environment_begins_as_the_game_of_that_seed():
    wanted = Game(5, start="medium").observe(0)["observation"]
    aec = schotten_env.env(start="medium")
    aec.reset(seed=5)
    firsts = [
        aec.last()[0]["observation"],
        BatchEnv(1, seed=[5], start="medium").reset()["observation"][0],
        gym.make(ID, start="medium", seat=0).reset(seed=5)[0]["observation"],
        gym.make_vec(ID, 2, start="medium", seat=0).reset(seed=4)[0]["observation"][1],
    ]
    assert all(np.array_equal(first, wanted) for first in firsts)


@pytest.mark.parametrize("view", ["cards", "features"])
@pytest.mark.parametrize("kind", ["batch", "vector"])
def test_later_games_begin_there_too_also_in_a_pickle(kind, view):
    def play(env, obs):
        ended = 0
        for _ in range(40):
            obs, _, over, *_ = env.step(obs["action_mask"].argmax(1))
            ended += over.sum()
        return ended, obs["observation"].tobytes()

    env = (
        BatchEnv(4, seed=0, start="small", view=view)
        if kind == "batch"
        else gym.make_vec(ID, 4, start="small", view=view)
    )
    obs = env.reset() if kind == "batch" else env.reset(seed=0)[0]
    unpickled = pickle.loads(pickle.dumps(env))
    assert (played := play(env, obs)) == play(unpickled, obs)
    assert played[0] > 20


def test_only_the_first_round_of_a_series_begins_there():
    game = Game(0, start="small", rounds=2)
    while game.to_dict()["rounds_played"] == 0:
        game.play(game.legal_actions()[0])
    assert [len(hand) for hand in game.to_dict()["hands"]] == [6, 6]
    assert game.to_dict()["discard"] == []


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"start": "smal"}, "Did you mean 'small'"),
        ({"start": 3}, "A start is a name, a position"),
        ({"start": {"hands": 1}}, "Start"),
        ({"start": ENDINGS["jokers"], "tactics": False}, "The start has tactics=True"),
    ],
)
def test_a_bad_start_is_refused_when_the_environment_is_made(options, words):
    with pytest.raises(SchottenError, match=words):
        schotten_env.env(**options)


def test_a_position_cannot_name_a_file_as_its_start():
    with pytest.raises(SchottenError, match="Unknown rule option 'start'"):
        Game.from_dict(SMALL | {"rules": {"start": "small"}})


@pytest.mark.parametrize("make", [schotten_env.env, lambda: gym.make(ID, seat=1)], ids=["aec", "gymnasium"])
def test_a_position_without_a_seed_is_dealt_from_each_games(make):
    def deals(position):
        for seed in range(20):
            env.reset(seed=seed, options={"position": position})
            yield dealt(env.unwrapped.game)

    env, position = make(), ENDINGS["base"]
    assert list(deals(position)) == [dealt(Game(seed, start=position)) for seed in range(20)]
    assert len(set(deals(position))) > 10
    assert len(set(deals(position | {"seed": 3}))) == 1


def test_a_batch_deals_a_position_afresh_for_each_game():
    position = {"hands": [["R1", "R2", "R3", "R4", "R5", "R6"], ["?"] * 6], "to_move": 0}
    options = {"position": position | {"stones": [{"sides": [[], []]}] * 9}}
    batch, vector = BatchEnv(64, seed=0), gym.make_vec(ID, 64, seat=0)
    batch.reset(options=options)
    vector.reset(seed=0, options=options)
    for games in (map(batch.game, range(64)), (env.game for env in vector.envs)):
        assert [len(set(hands)) for hands in zip(*map(dealt, games), strict=True)] == [1, 64, 64]


def test_editing_a_start_changes_nothing_that_has_it():
    given = copy.deepcopy(ENDINGS["base"])
    env = schotten_env.env(start=given).unwrapped
    for start in (given, env.start, env.rules.start, env.rules.to_dict()["start"]):
        start["to_move"] = 0
        start["hands"][0].pop()
    assert env.start == Rules.of({"start": ENDINGS["base"]}).start
    assert [Game(0, start=start).to_move for start in (env.start, env.start | {"to_move": 0})] == [1, 0]


@pytest.mark.parametrize("make", [gym.make, gym.make_vec], ids=["one", "many"])
def test_a_spec_is_json_whatever_form_the_start_had(make, tmp_path):
    (file := tmp_path / "start.json").write_text(json.dumps(SMALL), "utf-8")
    envs = [make(ID, start=start) for start in (file, Game.from_dict(SMALL))]
    file.unlink()
    for env in envs:
        again = make(gym.envs.registration.EnvSpec.from_json(env.spec.to_json()))
        assert again.unwrapped.rules == env.unwrapped.rules

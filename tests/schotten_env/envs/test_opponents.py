"""Whom the Gymnasium environments play against, and changing that."""

import collections
import pickle
import weakref

import gymnasium as gym
import numpy as np
import pytest
from fresh_python import run
from moments import gym_trace, picks, plain
from sample_agents import Dicey, Lowest, write_checkpoint

import training
from schotten_env import Game, SchottenError, make_bot, move_text, parse_move

ID = "schotten_env:SchottenTotten-v0"


class Highest:
    def act(self, obs):
        return np.flatnonzero(obs["action_mask"])[-1]


def first_moves(opponent, games, **options):
    """The opponent's first move in so many games from one deal."""
    envs = gym.make_vec(ID, games, opponent=opponent, seat=1, **options)
    envs.reset(seed=0, options={"position": {key: value for key, value in Game(0).to_dict().items() if key != "seed"}})
    return collections.Counter(game.last_move for game in envs.get_attr("game"))


def move_of(agent):
    return move_text(agent.act(Game(0).observe(0)))


@pytest.mark.parametrize("name", ["champion", "py:sample_agents:Lowest", "noisy:0:champion", "run", "path"])
def test_any_agents_name_or_a_path_plays_as_that_agent(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = write_checkpoint(tmp_path / "run" / "latest.safetensors")
    name = path if name == "path" else name
    assert list(first_moves(name, 1)) == [move_of(training.load_agent(name))]


@pytest.mark.parametrize(
    "opponent",
    [
        "sample:champion",
        "search:1:champion",
        "noisy:0.5:champion",
        "py:sample_agents:Dicey",
        ["random", "heuristic", "ismcts:2"],
    ],
    ids=str,
)
def test_chances_follow_each_games_seed_alone_or_among_others(opponent):
    native = gym.make_vec(ID, 2, opponent=opponent)
    singles = gym.make_vec(ID, 2, "sync", opponent=opponent)
    assert plain(native.reset(seed=3)) == plain(singles.reset(seed=3))
    native = pickle.loads(pickle.dumps(native))
    for turn in range(8):
        actions = picks(native.action_masks(), turn)
        assert plain(native.step(actions)) == plain(singles.step(actions))


def test_a_sampling_opponent_follows_its_policy():
    chances = training.load_agent("champion").assess({key: row[None] for key, row in Game(0).observe(0).items()})[0][0]
    seen = first_moves("sample:champion", 3000)
    assert len(seen) > 1
    assert {move: count / 3000 for move, count in seen.items()} == pytest.approx(
        {move: chances[parse_move(move)] for move in seen}, abs=0.03
    )


def test_a_member_of_a_list_is_drawn_for_each_game():
    seen = first_moves([Lowest(), Highest(), Highest()], 900)
    assert (seen[move_of(Lowest())], seen[move_of(Highest())]) == pytest.approx((300, 600), abs=45)


def test_a_list_within_a_list_has_a_draw_of_its_own():
    seen = first_moves([[Lowest(), Highest()], [Highest(), Lowest()]], 400)
    assert seen[move_of(Highest())] == pytest.approx(200, abs=35)


@pytest.mark.parametrize("make", [str, make_bot, training.load_agent])
def test_noise_is_that_share_of_random_moves(make):
    seen = first_moves(make("noisy:0.3:heuristic"), 2000)
    assert seen[move_of(make_bot("heuristic"))] / 2000 == pytest.approx(0.7 + 0.3 / 54, abs=0.03)
    assert len(seen) == 54


@pytest.mark.parametrize(
    "change",
    [
        lambda env, new: env.unwrapped.set_opponent(new),
        lambda env, new: setattr(env.unwrapped, "opponent", new),
        lambda env, new: setattr(env, "opponent", new),
        lambda env, new: gym.wrappers.TimeLimit(env, 5).unwrapped.set_opponent(new),
        lambda env, new: gym.wrappers.TimeLimit(env, 5).set_wrapper_attr("opponent", new),
    ],
)
def test_a_new_opponent_takes_over_at_the_next_game(change):
    env, before, after = (gym.make(ID, opponent=opponent) for opponent in (Lowest(), Lowest(), "heuristic"))
    for each in (env, before):
        each.reset(seed=0)
    change(env, "heuristic")
    assert env.unwrapped.opponent == "heuristic"
    assert gym_trace(env, 10) == gym_trace(before, 10)
    assert plain(env.reset(seed=1)) == plain(after.reset(seed=1))
    assert gym_trace(env, 10) == gym_trace(after, 10)


@pytest.mark.parametrize(
    "change",
    [
        lambda envs: envs.call("set_opponent", "heuristic"),
        lambda envs: envs.set_attr("opponent", "heuristic"),
        lambda envs: envs.set_attr("opponent", ["heuristic", "ismcts:2", ["random", "heuristic"]]),
    ],
)
def test_each_game_of_a_vector_changes_at_its_own_next_start(change):
    native, singles, unchanged = (gym.make_vec(ID, 3, mode, opponent="random") for mode in (None, "sync", None))
    for envs in (native, singles, unchanged):
        envs.reset(seed=0)
    change(native), change(singles)
    assert native.get_attr("opponent") == singles.get_attr("opponent")
    same = []
    for turn in range(60):
        actions = picks(native.action_masks(), turn)
        result = plain(native.step(actions))
        assert result == plain(singles.step(actions))
        same.append(result == plain(unchanged.step(picks(unchanged.action_masks(), turn))))
    assert all(same[:10])
    assert not same[-1]


def test_an_opponent_for_each_game_costs_no_more_than_a_copy_for_each(monkeypatch):
    copies = []
    monkeypatch.setattr(Dicey, "__deepcopy__", lambda *_: copies.append(Dicey()) or copies[-1], raising=False)
    envs = gym.make_vec(ID, 20, opponent="random")
    for agents, most in (([Dicey()] * 20, 20), ([Dicey() for _ in range(20)], 40)):
        copies.clear()
        envs.set_attr("opponent", agents)
        envs.reset(seed=0)
        assert 19 <= len(copies) <= most


def test_a_users_agent_that_remembers_gets_each_games_seed():
    assert len(first_moves("py:sample_agents:Dicey", 20)) > 10


def test_a_bad_new_opponent_is_refused_and_the_old_one_stays():
    envs = gym.make_vec(ID, 2, opponent="random")
    with pytest.raises(SchottenError, match="plays only the tactic game"):
        envs.opponent = ["heuristic", "champion-tactics-v1"]
    assert envs.opponent == "random"


@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
@pytest.mark.parametrize(
    ("given", "tactics", "stored"),
    [
        ("heuristic", False, "heuristic-v1"),
        ("champion", True, "champion-tactics-v3"),
        ("search:2:champion", False, "search:2:champion-v3"),
        (["noisy:0.5:sample:champion", ["heuristic"]], False, ["noisy:0.5:sample:champion-v3", ["heuristic-v1"]]),
        (["run", "py:sample_agents:Lowest"], False, ["run", "py:sample_agents:Lowest"]),
    ],
    ids=str,
)
def test_a_spec_and_a_pickle_name_the_opponents_version(make, given, tactics, stored, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_checkpoint(tmp_path / "run" / "latest.safetensors")
    env = make(ID, opponent=given, tactics=tactics)
    assert env.opponent == given
    assert env.spec.kwargs["opponent"] == make(env.spec).opponent == pickle.loads(pickle.dumps(env)).opponent == stored
    env.set_opponent("noisy:0.1:heuristic")
    assert pickle.loads(pickle.dumps(env)).opponent == "noisy:0.1:heuristic-v1"


def test_a_checkpoint_that_names_code_needs_trust(tmp_path):
    path = write_checkpoint(tmp_path / "own.safetensors", custom="sample_code:CannotBePickled")
    with pytest.raises(SchottenError, match="trust_code=True"):
        gym.make(ID, opponent=path)
    assert len(first_moves(path, 2, trust_code=True)) == 1


def test_built_in_bots_and_the_feature_view_need_no_torch(tmp_path):
    code = f"""
import sys, gymnasium as gym
env = gym.make("{ID}", opponent=["noisy:0.5:heuristic", "random"], view="features", reward="stones")
env.step(env.reset(seed=0)[0]["action_mask"].argmax())
print(sorted({{"torch", "training"}} & set(sys.modules)))
"""
    assert run(code, tmp_path)[0] == "[]"


def test_a_spec_follows_a_change_of_opponent_so_that_episodes_replay():
    def episode(env):
        obs, over = env.reset(seed=3)[0], False
        while not over:
            obs, _, over, _, _ = env.step(obs["action_mask"].argmax())
        return obs["observation"].tolist()

    env = gym.make(ID, opponent="random")
    before = episode(gym.make(env.spec))
    env.unwrapped.set_opponent("heuristic")
    assert episode(gym.make(env.spec)) == episode(env) != before


@pytest.mark.parametrize("file", ["training.py", "training/__init__.py"])
def test_a_users_own_module_that_hides_ours_is_named_and_not_run(tmp_path, file):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text("raise SystemExit('it ran')", "utf-8")
    code = (
        f"import gymnasium\ntry: gymnasium.make({ID!r}, opponent='champion')\nexcept ValueError as error: print(error)"
    )
    assert f"{tmp_path / file} hides the package 'training'" in run(code, tmp_path)[0]


def test_a_replaced_opponent_is_let_go_at_once():
    env, replaced = gym.make(ID), []
    for _ in range(5):
        env.set_opponent(opponent := Lowest())
        env.reset()
        replaced.append(weakref.ref(opponent))
    assert [each() for each in replaced[:3]] == [None] * 3


def test_an_opponent_may_look_at_its_environment_and_a_failing_reset_asks_for_another():
    class Peeking(type(make_bot("random"))):
        def reset(self):
            seen.clear() if len(seen) < 2 else 1 / 0

        def act(self, obs):
            seen.append(env.game.to_move)
            return int(obs["action_mask"].argmax())

    seen, env = [], gym.make(ID, opponent=Peeking(), seat=1)
    env.reset(seed=0)
    gym_trace(env, 2)
    assert seen == [0, 0, 0]
    with pytest.raises(ZeroDivisionError):
        env.reset()
    with pytest.raises(SchottenError, match="Call reset"):
        env.step(0)

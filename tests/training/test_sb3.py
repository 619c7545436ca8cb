"""MaskablePPO through `training.sb3`."""

import copy

import gymnasium as gym
import numpy as np
import pytest
import torch
from moments import moments, picks
from sample_agents import schotten
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import training
from schotten_env import BatchEnv, Game, SchottenError
from training import sb3

ID = "schotten_env:SchottenTotten-v0"
BRIEF = {"n_steps": 8, "batch_size": 16, "n_epochs": 1, "seed": 0}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("view", ["cards", "features"])
@pytest.mark.parametrize("tactics", [False, True])
def test_sb3s_checker_passes_without_warnings(view, tactics):
    assert check_env(gym.make(ID, view=view, tactics=tactics)) is None


def test_the_vec_env_gives_what_sb3s_own_does():
    ours, finished = sb3.make_vec_env(3, seed=[5, 6, 7], opponent="random", reward="stones"), 0
    theirs = DummyVecEnv([lambda: gym.make(ID, view="features", opponent="random", reward="stones")] * 3)
    theirs.seed(5)
    for env in (ours, theirs):
        env.set_options([{}, {"position": Game(1)}, {"position": Game(2)}])
    assert np.array_equal(ours.reset(), theirs.reset()["observation"])
    for env in (ours, theirs):
        env.env_method("set_opponent", "heuristic", indices=[1])
    assert ours.get_attr("opponent") == theirs.get_attr("opponent")
    for turn in range(80):
        assert np.array_equal(get_action_masks(ours), get_action_masks(theirs))
        actions = picks(get_action_masks(ours), turn)
        (obs, rewards, done, infos), expected = ours.step(actions), theirs.step(actions)
        assert all(map(np.array_equal, (obs, rewards, done), (expected[0]["observation"], *expected[1:3])))
        for game in np.flatnonzero(done):
            info, wanted = infos[game], expected[3][game]
            assert np.array_equal(info["terminal_observation"], wanted.pop("terminal_observation")["observation"])
            assert {key: info[key] for key in wanted} == wanted
            assert info["is_success"] == (info["winner"] == info["seat"])
            finished += 1
    assert finished > 3


@pytest.mark.parametrize(
    "seeded",
    [
        lambda seed: sb3.make_vec_env(8, seed),
        lambda seed: MaskablePPO(sb3.ScorerPolicy, sb3.make_vec_env(8), **BRIEF | {"seed": seed}).env,
    ],
)
def test_neighbouring_seeds_share_no_deals(seeded):
    def deals(seed):
        env = seeded(seed)
        env.reset()
        return {game.seed for game in env.get_attr("game")}

    assert deals(0) == deals(0)
    assert len(deals(0) | deals(1)) == 16


def test_the_vec_envs_opponent_can_be_assigned():
    env = sb3.make_vec_env(2)
    env.opponent = "random"
    assert env.get_attr("opponent") == [env.opponent] * 2 == ["random"] * 2


def test_it_learns_and_the_saved_model_is_an_agent_on_the_command_line(capsys, tmp_path):
    env = sb3.make_vec_env(32, opponent="random", illegal_action="raise")
    model = MaskablePPO(
        sb3.ScorerPolicy, env, n_steps=32, batch_size=128, n_epochs=2, gae_lambda=0.8, learning_rate=5e-3, seed=0
    )
    [result] = training.evaluate(sb3.as_agent(model.learn(16_000)), "random", games=100)
    assert result["score"] > 0.85
    assert evaluate_policy(model, env, n_eval_episodes=32)[0] > 0.5
    model.save(tmp_path / "model.zip")
    text = f"py:training.sb3:make_agent:{tmp_path / 'model.zip'}"
    assert f"{result['score']:.1%}" in schotten(capsys, "eval", text, "--vs", "random", "--games", 100)[1]
    assert "only with tactics=False" in schotten(capsys, "eval", text, "--tactics")[2]


@pytest.mark.parametrize(
    ("policy", "make_env"),
    [
        (sb3.ScorerPolicy, lambda: gym.make(ID, view="features", tactics=True, illegal_action="raise")),
        ("MlpPolicy", lambda: sb3.make_vec_env(2, view="cards", tactics=True)),
        ("MultiInputPolicy", lambda: gym.make(ID, view="features", tactics=True)),
    ],
)
def test_any_policy_on_either_view_becomes_an_agent(policy, make_env):
    agent = sb3.as_agent(MaskablePPO(policy, make_env(), **BRIEF | {"batch_size": 8}).learn(16))
    assert training.evaluate(agent, "random", games=4)[0]["games"] == 4
    with pytest.raises(SchottenError, match="only with tactics=True"):
        agent.act(Game(0).observe(0))


def test_a_checkpoint_can_be_fine_tuned():
    rules = {"rounds": 3, "scoring": "publisher"}
    start = {"checkpoint": "champion", "rules": rules}
    model = MaskablePPO(sb3.ScorerPolicy, sb3.make_vec_env(2, **rules), policy_kwargs=start, **BRIEF)
    obs = BatchEnv(8, seed=0, view="features", **rules).reset()
    values = model.policy.predict_values(torch.from_numpy(obs["observation"]))[:, 0]
    torch.testing.assert_close(values, training.load_module("champion", **rules)(**obs)[1])
    assert not torch.equal(model.learn(16).policy.predict_values(torch.from_numpy(obs["observation"]))[:, 0], values)


def test_a_model_saved_when_champion_meant_an_earlier_one_loads_and_learns_on(tmp_path):
    model = MaskablePPO(sb3.ScorerPolicy, sb3.make_vec_env(2), policy_kwargs={"checkpoint": "champion-v1"}, **BRIEF)
    model.learn(16).policy_kwargs["checkpoint"] = "champion"
    model.save(tmp_path / "model.zip")
    loaded = MaskablePPO.load(tmp_path / "model.zip", sb3.make_vec_env(2))
    torch.testing.assert_close(loaded.policy.state_dict(), model.policy.state_dict())
    torch.testing.assert_close(*(each.policy.optimizer.state_dict()["state"] for each in (loaded, model)))
    assert loaded.learn(16).num_timesteps == 16


def test_the_policy_refuses_the_card_view():
    with pytest.raises(SchottenError, match="view='features'"):
        MaskablePPO(sb3.ScorerPolicy, gym.make(ID))


def test_the_scorer_refuses_scaled_observations_and_takes_scaled_rewards():
    with pytest.raises(SchottenError, match="norm_obs=False"):
        MaskablePPO(sb3.ScorerPolicy, VecNormalize(sb3.make_vec_env(2)), **BRIEF).learn(16)
    envs = VecNormalize(sb3.make_vec_env(2, illegal_action="raise"), norm_obs=False)
    assert MaskablePPO(sb3.ScorerPolicy, envs, **BRIEF).learn(16).num_timesteps == 16


def test_an_agent_applies_its_models_normalising_and_a_copy_of_it_is_frozen():
    envs = VecNormalize(sb3.make_vec_env(2))
    model = MaskablePPO("MlpPolicy", envs, **BRIEF).learn(32)
    live, frozen = sb3.as_agent(model), copy.deepcopy(sb3.as_agent(model))
    cards, features = (BatchEnv(32, seed=0, view=view) for view in ("cards", "features"))
    obs, seen = cards.reset(), features.reset()
    chosen = model.predict(
        envs.normalize_obs(seen["observation"]), action_masks=seen["action_mask"], deterministic=True
    )
    before = live.act_batch(obs)
    cards.step(before)
    features.step(chosen[0])
    assert np.array_equal(cards.state(), features.state())
    model.learn(64)
    assert np.array_equal(frozen.act_batch(obs), before)
    assert not np.array_equal(live.act_batch(obs), before)


def test_a_model_that_cannot_play_is_refused_at_once():
    flattened = gym.wrappers.FlattenObservation(gym.make(ID, view="features"))
    for model in (MaskablePPO("MlpPolicy", flattened), PPO("MlpPolicy", sb3.make_vec_env(1))):
        with pytest.raises(SchottenError, match="FeatureAgent"):
            sb3.as_agent(model)


def test_the_size_of_a_stock_policy_is_said_to_have_no_effect():
    with pytest.warns(UserWarning, match="'net_arch' has no effect"):
        MaskablePPO(sb3.ScorerPolicy, sb3.make_vec_env(1), policy_kwargs={"net_arch": [8]})


def test_the_vec_env_follows_changes_made_from_outside():
    envs = sb3.make_vec_env(2, seed=0)
    envs.unwrapped.opponent = "random"
    envs.set_attr("seat", 1)
    envs.reset()
    assert (envs.get_attr("opponent"), envs.get_attr("seat")) == (["random"] * 2, [1, 1])
    [(obs, _)] = envs.env_method(
        "reset", options={"position": next(game for game in moments({})[1:] if not game.is_over)}, indices=0
    )
    assert np.array_equal(get_action_masks(envs)[0], obs["action_mask"])

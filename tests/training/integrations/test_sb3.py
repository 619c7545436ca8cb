"""MaskablePPO through `training.sb3`."""

import pickle
import threading
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
import torch
from moments import moments, picks
from sample_agents import schotten, write_checkpoint
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.vec_env import DummyVecEnv, VecCheckNan, VecNormalize

import training
from schotten_env import BatchEnv, Game, Rules, SchottenError
from training import sb3

ID = "schotten_env:SchottenTotten-v0"
BRIEF = {"n_steps": 8, "batch_size": 16, "n_epochs": 1, "seed": 0}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("view", ["cards", "features"])
@pytest.mark.parametrize("tactics", [False, True])
def test_sb3s_checker_passes_without_warnings(view, tactics):
    assert check_env(gym.make(ID, view=view, tactics=tactics)) is None


@pytest.mark.parametrize("limit", [None, 22])
def test_the_vec_env_gives_what_sb3s_own_does(limit):
    options = {"opponent": "random", "reward": "stones", "max_episode_steps": limit}
    ours, finished = sb3.make_vec_env(3, seed=[5, 6, 7], **options), 0
    theirs = DummyVecEnv([lambda: gym.make(ID, view="features", **options)] * 3)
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
        assert ours.unwrapped.reset_infos == theirs.reset_infos
        for info, wanted, ended in zip(infos, expected[3], done, strict=True):
            if ended:
                assert np.array_equal(
                    info.pop("terminal_observation"), wanted.pop("terminal_observation")["observation"]
                )
                assert info.pop("is_success") == (info.get("winner") == info["seat"])
                assert info.pop("episode")["l"] <= (limit or 80)
                finished += 1
            assert info == wanted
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


def test_the_vec_envs_options_can_be_assigned_or_say_that_they_cannot():
    env = sb3.make_vec_env(2)
    env.opponent, env.seat, env.render_mode = "random", 1, "rgb_array"
    env.reset()
    assert env.get_attr("opponent") == [env.opponent] * 2 == ["random"] * 2
    assert (env.get_attr("seat"), env.render().ndim) == ([1, 1], 3)
    with pytest.raises(SchottenError, match="'expert' cannot be changed"):
        env.expert = True


def test_the_opponent_is_changed_and_read_through_wrappers():
    env = VecCheckNan(VecNormalize(sb3.make_vec_env(2)))
    env.unwrapped.set_opponent("random")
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


@pytest.mark.parametrize("make", [partial(sb3.make_vec_env, 2), partial(gym.make, ID, view="features")])
def test_a_checkpoint_is_fine_tuned_under_the_environments_rules(make):
    rules = {"rounds": 3, "scoring": "publisher"}
    model = MaskablePPO(
        sb3.ScorerPolicy, make(**rules), policy_kwargs={"checkpoint": "champion"}, **BRIEF | {"batch_size": 8}
    )
    assert sb3.as_agent(model).rules == Rules(**rules)
    obs = BatchEnv(8, seed=0, view="features", **rules).reset()
    seen = model.policy.obs_to_tensor(obs if make.func is gym.make else obs["observation"])[0]
    values = model.policy.predict_values(seen)[:, 0]
    torch.testing.assert_close(values, training.load_module("champion", **rules)(**obs)[1])
    assert not torch.equal(model.learn(16).policy.predict_values(seen)[:, 0], values)


def test_a_model_saved_when_champion_meant_an_earlier_one_loads_and_learns_on(tmp_path):
    model = MaskablePPO(sb3.ScorerPolicy, sb3.make_vec_env(2), policy_kwargs={"checkpoint": "champion-v1"}, **BRIEF)
    model.learn(16).policy_kwargs["checkpoint"] = "champion"
    model.save(tmp_path / "model.zip")
    loaded = MaskablePPO.load(tmp_path / "model.zip", sb3.make_vec_env(2))
    torch.testing.assert_close(loaded.policy.state_dict(), model.policy.state_dict())
    torch.testing.assert_close(*(each.policy.optimizer.state_dict()["state"] for each in (loaded, model)))
    assert loaded.learn(16).num_timesteps == 16
    assert loaded.policy_kwargs["checkpoint"] == "champion-v1"


def test_a_saved_model_names_its_champions_version(tmp_path):
    start = {"checkpoint": "champion"}
    MaskablePPO(sb3.ScorerPolicy, sb3.make_vec_env(2), policy_kwargs=start, **BRIEF).save(tmp_path / "model.zip")
    assert load_from_zip_file(tmp_path / "model.zip")[0]["policy_kwargs"]["checkpoint"] == "champion-v3"
    assert start == {"checkpoint": "champion"}


def test_a_saved_model_neither_needs_nor_names_the_checkpoint_that_it_started_from(tmp_path):
    checkpoint = write_checkpoint(tmp_path / "secret" / "latest.safetensors")
    envs = sb3.make_vec_env(2, rounds=2, scoring="publisher")
    model = MaskablePPO(sb3.ScorerPolicy, envs, policy_kwargs={"checkpoint": str(checkpoint.parent)}, **BRIEF).learn(16)
    model.save(tmp_path / "model.zip")
    model.policy.save(tmp_path / "policy.pt")
    checkpoint.unlink()
    assert "secret" not in str(load_from_zip_file(tmp_path / "model.zip")[0])
    loaded = MaskablePPO.load(tmp_path / "model.zip", envs)
    for policy in (loaded.policy, sb3.ScorerPolicy.load(tmp_path / "policy.pt")):
        obs = torch.from_numpy(envs.reset())
        torch.testing.assert_close(policy.predict_values(obs), model.policy.predict_values(obs))
    assert loaded.learn(16).num_timesteps == 16
    with pytest.raises(SchottenError, match="hold no weights"):
        MaskablePPO(sb3.ScorerPolicy, envs, policy_kwargs=model.policy_kwargs, **BRIEF).learn(16)


def test_an_agent_is_measured_at_the_game_that_it_learnt():
    agent = sb3.as_agent(MaskablePPO(sb3.ScorerPolicy, sb3.make_vec_env(2, expert=True, rounds=2), **BRIEF))
    assert training.tournament([agent, "random"], games=2)["rules"] == Rules(expert=True, rounds=2).to_dict()


@pytest.mark.parametrize("rules", [{"expert": True, "rounds": 2}, {"tactics": True}], ids=str)
def test_a_saved_model_is_measured_at_the_game_that_it_learnt(rules, tmp_path):
    MaskablePPO(sb3.ScorerPolicy, sb3.make_vec_env(2, **rules), **BRIEF).save(tmp_path / "model.zip")
    name = f"py:training.sb3:make_agent:{tmp_path / 'model.zip'}"
    for agent in (name, f"noisy:0.5:{name}", training.load_agent(name)):
        assert training.tournament([agent, "random"], games=2)["rules"] == Rules(**rules).to_dict()


def test_a_model_that_goes_on_under_other_rules_takes_them(tmp_path):
    series, path = {"rounds": 3, "scoring": "publisher"}, tmp_path / "model.zip"
    model = MaskablePPO(sb3.ScorerPolicy, sb3.make_vec_env(2), policy_kwargs={"checkpoint": "champion"}, **BRIEF)
    model.save(path)
    model.set_env(sb3.make_vec_env(2, expert=True))
    assert sb3.as_agent(model).rules == Rules(expert=True)
    MaskablePPO.load(path, env=sb3.make_vec_env(2, **series)).save(path)
    again = MaskablePPO.load(path)
    assert (sb3.as_agent(again).rules, again.policy.mlp_extractor.module._publisher_series) == (Rules(**series), 1)


@pytest.mark.parametrize("policy", ["MlpPolicy", sb3.ScorerPolicy])
def test_a_saved_model_has_the_rules_that_it_last_learnt_under(policy, tmp_path):
    model = MaskablePPO(policy, sb3.make_vec_env(2), **BRIEF)
    model.set_env(sb3.make_vec_env(2, rounds=3))
    model.learn(16).save(tmp_path / "model.zip")
    assert sb3.make_agent(0, str(tmp_path / "model.zip")).rules == Rules(rounds=3)


def test_rules_for_the_policy_that_differ_from_the_environments_are_refused():
    model = MaskablePPO(sb3.ScorerPolicy, sb3.make_vec_env(2), policy_kwargs={"rules": {"rounds": 3}}, **BRIEF)
    model.set_env(sb3.make_vec_env(2, rounds=2))
    with pytest.raises(SchottenError, match="differ from the environment's"):
        model.learn(16)


def test_fresh_statistics_that_have_seen_a_reset_are_not_taken_for_the_models(tmp_path):
    MaskablePPO("MlpPolicy", VecNormalize(sb3.make_vec_env(2)), **BRIEF).learn(16).save(tmp_path / "model.zip")
    (fresh := VecNormalize(sb3.make_vec_env(2))).reset()
    with pytest.raises(SchottenError, match="statistics"):
        sb3.as_agent(MaskablePPO.load(tmp_path / "model.zip", env=fresh))


def test_the_policy_refuses_the_card_view():
    with pytest.raises(SchottenError, match="view='features'"):
        MaskablePPO(sb3.ScorerPolicy, gym.make(ID))


def test_the_scorer_refuses_scaled_observations_and_takes_scaled_rewards():
    with pytest.raises(SchottenError, match="norm_obs=False"):
        MaskablePPO(sb3.ScorerPolicy, VecNormalize(sb3.make_vec_env(2)), **BRIEF).learn(16)
    envs = VecNormalize(sb3.make_vec_env(2, illegal_action="raise"), norm_obs=False)
    assert MaskablePPO(sb3.ScorerPolicy, envs, **BRIEF).learn(16).num_timesteps == 16


def moves_of(model, normalizer, view):
    """The model's best moves in some positions, as the states that they lead to."""
    batch = BatchEnv(32, seed=0, view=view)
    obs = batch.reset()
    seen = obs if isinstance(model.observation_space, gym.spaces.Dict) else obs["observation"]
    seen = normalizer.normalize_obs(seen) if normalizer else seen
    batch.step(model.predict(seen, action_masks=obs["action_mask"], deterministic=True)[0])
    return batch.state().tobytes()


def moves_of_agent(agent):
    batch = BatchEnv(32, seed=0)
    batch.step(agent.act_batch(batch.reset()))
    return batch.state().tobytes()


@pytest.mark.parametrize("view", ["cards", "features"])
@pytest.mark.parametrize("policy", ["MlpPolicy", "MultiInputPolicy"])
def test_an_agent_is_a_snapshot_and_never_plays_without_its_statistics(policy, view, tmp_path):
    def plain_envs():
        return (
            sb3.make_vec_env(2, view=view)
            if policy == "MlpPolicy"
            else DummyVecEnv([lambda: gym.make(ID, view=view)] * 2)
        )

    envs, path, statistics = VecNormalize(plain_envs()), tmp_path / "a,b.zip", tmp_path / "c,d.pkl"
    model = MaskablePPO(policy, envs, **BRIEF).learn(32)
    agent, moves = sb3.as_agent(model), moves_of(model, envs, view)
    model.save(path)
    envs.save(statistics)
    assert moves_of(model.learn(64), envs, view) != moves
    restored = MaskablePPO.load(path, VecNormalize.load(statistics, plain_envs()))
    agents = agent, pickle.loads(pickle.dumps(agent)), sb3.make_agent(0, f"{path},{statistics}"), sb3.as_agent(restored)
    assert {moves_of_agent(each) for each in agents} == {moves}
    with pytest.raises(SchottenError, match=r"model\.zip,vecnormalize\.pkl"):
        sb3.make_agent(0, str(path))
    for without in (plain_envs(), VecNormalize(plain_envs())):
        with pytest.raises(SchottenError, match="without their statistics"):
            sb3.as_agent(MaskablePPO.load(path, without))


@pytest.mark.parametrize("view", ["cards", "features"])
def test_a_model_whose_rewards_alone_were_normalised_plays_from_its_file(view, tmp_path):
    model = MaskablePPO("MlpPolicy", VecNormalize(sb3.make_vec_env(2, view=view), norm_obs=False), **BRIEF).learn(16)
    model.save(tmp_path / "model.zip")
    assert moves_of_agent(sb3.make_agent(0, str(tmp_path / "model.zip"))) == moves_of(model, None, view)
    MaskablePPO.load(tmp_path / "model.zip", env=model.env).save(tmp_path / "again.zip")
    for loaded in (
        MaskablePPO.load(tmp_path / "again.zip"),
        MaskablePPO.load(tmp_path / "model.zip", sb3.make_vec_env(2, view=view)),
    ):
        assert moves_of_agent(sb3.as_agent(loaded)) == moves_of(model, None, view)


def test_the_scorer_learns_on_one_thread_and_leaves_torchs_setting(two_torch_threads):
    model, threads = MaskablePPO(sb3.ScorerPolicy, sb3.make_vec_env(2), **BRIEF), {}
    layer = model.policy.mlp_extractor.module.logit
    layer.register_forward_hook(lambda *_: threads.setdefault("forward", set()).add(torch.get_num_threads()))
    layer.weight.register_hook(lambda _: threads.setdefault("backward", set()).add(torch.get_num_threads()))
    model.policy.optimizer.register_step_post_hook(
        lambda *_: threads.setdefault("step", set()).add(torch.get_num_threads())
    )
    moves_of(model.learn(32), None, "features")
    assert (threads, torch.get_num_threads()) == ({"forward": {1}, "backward": {1}, "step": {1}}, 2)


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


def test_the_vec_env_takes_threads_and_ends_them():
    one, two = (sb3.make_vec_env(64, 0, threads=threads) for threads in (1, 2))
    before = threading.active_count()
    assert np.array_equal(one.reset(), two.reset())
    assert threading.active_count() == before + 1
    two.close()
    assert threading.active_count() == before

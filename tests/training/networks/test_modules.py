"""Networks on the feature view: `MoveScorer`, a checkpoint as a module, ONNX, and a user's own in our trainer."""

import copy

import gymnasium as gym
import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from moments import moments, picks, stacked
from puzzles import play, position
from sample_agents import schotten, write_checkpoint
from tiny_runs import train_tiny

import schotten_env
import training
from schotten_env import BatchEnv, FeatureAgent, SchottenError, parse_move
from training.config.schema import SHIPPED_MLP
from training.networks.agent import NetworkAgent

both_games = pytest.mark.parametrize("tactics", [False, True])
both_modules = pytest.mark.parametrize(
    "make", [training.MoveScorer, lambda **rules: training.load_module("champion", **rules)], ids=["scorer", "champion"]
)
ON_FEATURES = {"custom": "sample_code:Scorer", "options": {}, "view": "features"}


def observations(tactics, steps=30):
    batch = BatchEnv(24, seed=0, view="features", tactics=tactics)
    for turn in range(steps):
        batch.step(picks(batch.observe()["action_mask"], turn))
    return batch.observe()


@both_games
@both_modules
def test_a_module_takes_arrays_or_tensors_in_any_stacking_and_masks_its_logits(make, tactics):
    module, obs = make(tactics=tactics), observations(tactics)
    logits, value = module(obs["observation"], obs["action_mask"])
    assert (logits.shape, value.shape) == (obs["action_mask"].shape, (24,))
    assert np.array_equal(logits.softmax(1) > 0, obs["action_mask"] == 1)
    tensors = [torch.from_numpy(array) for array in obs.values()]
    torch.testing.assert_close(module(tensors[0]), (logits, value))
    torch.testing.assert_close(module(*(tensor[3] for tensor in tensors)), (logits[3], value[3]), atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(module(*(tensor.unflatten(0, (4, 6)) for tensor in tensors))[0].flatten(0, 1), logits)
    assert copy.deepcopy(module).double()(*tensors)[1].dtype == torch.float64
    assert module(tensors[0], 0 * tensors[1])[0].softmax(1).isfinite().all()
    (logits.log_softmax(1).exp().square().sum() + value.sum()).backward()
    assert all(weight.grad.isfinite().all() and weight.grad.any() for weight in module.parameters())


@both_games
@both_modules
def test_a_module_passes_in_a_finished_game_with_or_without_its_mask(make, tactics):
    env, module = gym.make("schotten_env:SchottenTotten-v0", view="features", tactics=tactics), make(tactics=tactics)
    env.reset(seed=0)
    observation, mask = env.step(-1)[0].values()
    for logits, value in (module(observation, mask), module(observation)):
        assert logits.softmax(0).tolist() == mask.tolist()
        assert value == module(observation, 0 * mask)[1]


@both_games
def test_a_fresh_scorer_has_no_favourite_move_and_values_a_position_by_its_round_chance(tactics):
    obs, game = observations(tactics), schotten_env.observation_layout(view="features", tactics=tactics)["game"]
    chance = (obs["observation"][:, game.slice][:, game.columns.index("round_chance")] + 2) / 4
    logits, value = (output.detach() for output in training.MoveScorer(tactics=tactics)(**obs))
    assert value.numpy() == pytest.approx(2 * chance - 1, abs=0.03)
    assert logits[obs["action_mask"] == 1].abs().max() < 0.05


@both_modules
def test_a_module_bears_any_point_of_the_space_and_refuses_the_card_view(make):
    space = schotten_env.env(view="features").observation_space("player_0")
    assert make()(**space.sample())[0].isfinite().all()
    with pytest.raises(SchottenError, match="view='features'"):
        make()(**schotten_env.Game(0).observe(0))


@both_games
def test_the_champions_module_gives_the_champions_policy_and_value(tactics):
    module, champion = (
        training.load_module("champion", tactics=tactics),
        training.load_agent("champion", tactics=tactics),
    )
    games = [game for game in moments({"tactics": tactics}) if game.phase not in ("strategist", "traitor", "over")]
    seen = []
    FeatureAgent(lambda obs: seen.append(obs) or obs["action_mask"].argmax(1), tactics=tactics).act_batch(
        stacked(games)
    )
    with torch.no_grad():
        logits, values = module(**seen[0])
    chances, expected_values = champion.assess(stacked(games))
    assert values.clip(-1, 1).numpy() == pytest.approx(expected_values, abs=1e-4)
    assert np.sort(logits.softmax(1))[:, -55:] == pytest.approx(np.sort(chances)[:, -55:], abs=1e-4)


def test_the_champions_module_keeps_its_strength_with_ruses_in_two_steps():
    module = training.load_module("champion-tactics-v1")
    agent = FeatureAgent(lambda obs: module(**obs)[0].argmax(1), tactics=True)
    assert training.evaluate(agent, "heuristic", games=200)[0]["score"] > 0.78


def test_only_a_checkpoint_of_the_default_network_is_a_module(tmp_path):
    for text in ("heuristic", "search:champion", 3):
        with pytest.raises(SchottenError, match="is not a checkpoint"):
            training.load_module(text)
    for custom in (SHIPPED_MLP, "sample_code:CannotBePickled"):
        with pytest.raises(SchottenError, match="a network of its own"):
            training.load_module(write_checkpoint(tmp_path / "own.safetensors", custom=custom))


@both_games
def test_onnxruntime_picks_the_modules_moves(capsys, tmp_path, tactics):
    path = tmp_path / "new folder" / "champion.onnx"
    assert schotten(capsys, "export", "champion", "--onnx", path, *["--tactics"] * tactics)[0] == 0
    assert [file.name for file in path.parent.iterdir()] == [path.name]
    assert b"site-packages" not in path.read_bytes()
    readers = {node.op_type for node in onnx.load(path).graph.node if "action_mask" in node.input}
    assert readers <= {"Cast", "Shape"}  # onnxruntime 1.20 has few operators for int8
    session, module = onnxruntime.InferenceSession(path), training.load_module("champion", tactics=tactics)
    for games in (1, 24):
        obs = {key: rows[:games] for key, rows in observations(tactics).items()}
        logits, value = session.run(["logits", "value"], obs)
        expected = [answer.detach().numpy() for answer in module(**obs)]
        assert (logits, value) == (pytest.approx(expected[0], abs=1e-3), pytest.approx(expected[1], abs=1e-4))
        assert expected[0][range(games), logits.argmax(1)] == pytest.approx(expected[0].max(1), abs=1e-4)  # twins tie


def test_a_users_network_in_our_trainer_is_shown_what_the_environment_shows(tmp_path):
    path = write_checkpoint(tmp_path / "own.safetensors", tactics=True, **ON_FEATURES)
    policy = training.load_agent(path, trust_code=True).policy
    game = play(position("TRAITOR", "N1", stone_1=("R7 R8", ""), stone_5=("", "R9 G1")), "TRAITOR")
    chances = NetworkAgent(policy).assess(stacked([schotten_env.Game(0, tactics=True), game]))[0][1]
    env, expected = schotten_env.env(view="features", tactics=True), 1.0
    env.reset(options={"position": game})
    for number in (13, 6):
        expected *= policy.network(**env.last()[0])[0].softmax(0)[number].item()
        env.step(number)
    assert chances[parse_move(env.game.last_move)] == pytest.approx(expected, rel=1e-4)
    assert chances.sum() == pytest.approx(1)


@both_games
def test_a_users_network_learns_on_the_feature_view(tmp_path, tactics):
    ppo = {"games": 32, "rollout_steps": 64, "minibatch": 128}
    run = train_tiny(
        tmp_path,
        {
            "network": ON_FEATURES,
            "ppo": ppo,
            "total_steps": 12 * 2048,
            "rules.tactics": tactics,
            "evaluation.every": 1e9,
        },
    )
    assert training.evaluate(run, "random", games=100, trust_code=True)[0]["score"] > 0.85


def test_a_module_runs_in_float16():
    obs = observations(False)
    with torch.autocast("cpu", dtype=torch.float16):
        logits, _ = training.MoveScorer()(**obs)
    assert np.array_equal(logits > -1e7, obs["action_mask"])

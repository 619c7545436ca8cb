"""What has been released stays as it is. A failure here calls for a new version beside the old, not new numbers."""

import gzip
import pickle
import re
import shutil
import zlib

import numpy as np
import pytest
from folders import DATA
from moments import picks, play_on
from tiny_runs import metrics, steps, tensors

import training
from schotten_env import BatchEnv, Game, move_text
from schotten_env.engine.layout import HIDDEN_SIZE
from schotten_env.views import VIEWS
from training.checkpoint import checkpoint_info
from training.config.loading import load_config


def heuristic_games(tactics):
    """Every observation and action of twenty games."""
    bot = training.load_agent("heuristic-v1", tactics=tactics)
    for seed in range(20):
        game = Game(seed, tactics=tactics)
        while not game.is_over:
            obs = game.observe(game.to_move)
            action = bot.act(obs)
            yield obs, action
            game.play(action)


def random_positions(tactics):
    """Observations and hidden cards from series of arbitrary moves, in which every column has its turn."""
    batch, seen = BatchEnv(16, seed=range(16), tactics=tactics, expert=True, rounds=2), []
    for turn in range(250):
        obs = batch.observe()
        seen.append((*obs.values(), batch.state()[:, -HIDDEN_SIZE:]))
        batch.step(picks(obs["action_mask"], turn))
    observations, masks, hidden = map(np.concatenate, zip(*seen, strict=True))
    return {"observation": observations, "action_mask": masks}, hidden


@pytest.mark.parametrize(("tactics", "checksum"), [(False, 958468756), (True, 1813674115)])
def test_the_deals_the_observations_and_the_moves_of_heuristic_v1(tactics, checksum):
    played = [obs["observation"].tobytes() + move_text(action).encode() for obs, action in heuristic_games(tactics)]
    assert zlib.crc32(b"".join(played)) == checksum


@pytest.mark.parametrize(
    ("name", "tactics", "agreement", "certainty"),
    [
        ("champion-v1", False, 0.344366, 0.439761),
        ("champion-v1", True, 0.593106, 0.354329),
        ("champion-v2", False, 0.334702, 0.450427),
        ("champion-v2", True, 0.574818, 0.360180),
        ("champion-v3", False, 0.324536, 0.456670),
        ("champion-v3", True, 0.547726, 0.369690),
    ],
)
def test_the_judgement_of_each_champion(name, tactics, agreement, certainty):
    views, actions = zip(*heuristic_games(tactics), strict=True)
    obs = {key: np.stack([view[key] for view in views]) for key in views[0]}
    probabilities, values = training.load_agent(name, tactics=tactics).assess(obs)
    assert probabilities[np.arange(len(actions)), actions].mean() == pytest.approx(agreement, abs=2e-5)
    assert np.abs(values).mean() == pytest.approx(certainty, abs=2e-5)


SHARED_INPUTS = {  # the versions of the features differ only in the game's row, which comes first
    False: [4154958275, 1957921862, 3199210169, 509077519, 2271915723, 4137869529, 3861856982],
    True: [3801637190, 845630713, 3679272339, 165464010, 3189378843, 407895987, 4273732699],
}


@pytest.mark.parametrize(
    ("name", "tactics", "game_row"),
    [
        ("champion-v1", False, 3078311955),
        ("champion-v1", True, 3408742601),
        ("champion-v2", False, 2778473496),
        ("champion-v2", True, 305545167),
    ],
)
def test_every_input_of_each_champion(name, tactics, game_row):
    policy, (obs, hidden) = training.load_agent(name, tactics=tactics).policy, random_positions(tactics)
    inputs = policy.encode(*obs.values(), hidden)
    arrays = [*inputs.per_game.values(), *inputs.per_move.values()]
    assert [zlib.crc32(array.numpy().tobytes()) for array in arrays] == [game_row, *SHARED_INPUTS[tactics]]


@pytest.mark.parametrize(
    ("name", "tactics", "critic", "belief"),
    [
        ("champion-v1", False, 0.239617, 0.086528),
        ("champion-v1", True, 0.126882, 0.118001),
        ("champion-v2", False, 0.136149, 0.073244),
        ("champion-v2", True, 0.067301, 0.114247),
        ("champion-v3", False, 0.144562, 0.094814),
        ("champion-v3", True, 0.071874, 0.131623),
    ],
)
def test_the_critic_and_the_belief_of_each_champion(name, tactics, critic, belief):
    policy, (obs, hidden) = training.load_agent(name, tactics=tactics).policy, random_positions(tactics)
    output = policy.train()(policy.encode(*obs.values(), hidden))
    assert (output.critic_value - output.value).abs().mean().item() == pytest.approx(critic, abs=2e-5)
    assert output.belief_loss.abs().mean().item() == pytest.approx(belief, abs=2e-5)


@pytest.mark.parametrize("tactics", [False, True])
@pytest.mark.parametrize(
    ("name", "plays_for_points"), [("champion-v1", False), ("champion-v2", True), ("champion-v3", True)]
)
def test_which_champions_play_for_the_points_of_a_series(name, plays_for_points, tactics):
    assert training.load_agent(name, tactics=tactics).policy.plays_for_points is plays_for_points


def test_a_version_1_config_gives_the_settings_that_its_run_recorded():
    assert load_config(DATA / "config-v1.yaml", {"opponents.agents": ["heuristic-v1"]}) == load_config(
        DATA / "run-v1" / "config.yaml"
    )


def test_a_version_1_run_resumes(tmp_path):
    run = shutil.copytree(DATA / "run-v1", tmp_path / "run")
    training.train(resume=run, overrides={"total_steps": 512})
    assert steps(run) == [128, 256, 384, 512]


def test_a_version_1_run_of_the_pair_network_goes_on_with_its_soap_state_and_games(tmp_path, capsys):
    run = shutil.copytree(DATA / "run-pair-v1", tmp_path / "run")
    before, expected = tensors(run), tensors(DATA, "run-pair-v1-continued")  # after one more update, by version 0.1.0
    training.train(resume=run, overrides={"total_steps": 384})
    assert "afresh" not in capsys.readouterr().err
    after = tensors(run)
    for name, weights in expected.items():  # another CPU rounds otherwise
        assert (after[name] - weights).norm() <= 0.02 * (before[name] - weights).norm(), name


def test_a_run_of_0_2_0_resumes_from_its_save_alone(tmp_path, capsys):
    run = shutil.copytree(DATA / "run-0.2.0", tmp_path / "run")
    assert load_config(run / "config.yaml") == load_config(checkpoint_info(run / "latest.safetensors").config)
    (run / "config.yaml").unlink()
    training.train(resume=run, overrides={"total_steps": 512})
    assert steps(run) == [128, 256, 384, 512]
    assert not re.search("afresh|damaged", capsys.readouterr().err)


def assert_goes_on(name, thing, expected):
    """And alike when it is pickled again. Only the moves of a searching opponent may change between releases."""
    again = play_on(pickle.loads(pickle.dumps(thing)))
    assert play_on(thing) == again, name
    assert again == expected or "search:" in name, name


@pytest.mark.parametrize("release", ["v1", "0.2.0"])
def test_released_pickles_go_on_as_they_would_have(release, monkeypatch):
    """A game and each environment, in both views and with every kind of opponent, and what they then gave."""
    for view in VIEWS.values():
        monkeypatch.setattr(type(view), "pass_action", slice(0))  # a finished game's mask was all zeros then
    for name, thing, expected in pickle.loads(gzip.decompress((DATA / f"pickles-{release}.pickle.gz").read_bytes())):
        assert_goes_on(name, thing, expected)


def test_pickles_of_0_3_0_go_on_as_they_would_have():
    for name, thing, expected in pickle.loads(gzip.decompress((DATA / "pickles-0.3.0.pickle.gz").read_bytes())):
        assert_goes_on(name, thing, expected)


def test_a_league_of_0_3_0_goes_on_with_its_games(tmp_path):
    run = shutil.copytree(DATA / "run-0.3.0", tmp_path / "run")
    training.train(resume=run, overrides={"total_steps": 384})
    assert metrics(run)[-1]["episode_length"] == 36.5  # as version 0.3.0 went on

import pytest
import torch
from tiny_runs import metrics, same_tensors, tiny_config, train_tiny

import training
from schotten_env import SchottenError, make_bot
from training.networks.agent import NetworkAgent
from training.ppo.learner import Learner

PAIR = {"network": {"custom": None, "options": {}, "stone_width": 16, "move_width": 16}}
TACTICS = {"rules": {"tactics": True, "rounds": 2}, "ppo.rollout_steps": 100}
MIX = {"mix": [{"weight": 3}, {"expert": True}, {"rounds": 2, "scoring": "publisher"}], "ppo.rollout_steps": 100}
POOL = {"opponents": {"share": 1.0, "agents": ["random", "heuristic"], "past": 2, "past_every": 200}}
RULE = {"ppo": {"average": 0.5, "magnet": {"coef": 1, "every": 200}}}


def learner(overrides=None, updates=0, rank=0):
    config = tiny_config(overrides)
    made = Learner(config, torch.device("cpu"), rank, opponents=config.opponents.names)
    for _ in range(updates):
        made.update(0.5)
    return made


@pytest.mark.parametrize("overrides", [{}, PAIR, PAIR | TACTICS])
def test_the_ratio_is_one_before_the_first_gradient_step(overrides):
    metrics = learner(overrides | {"ppo.minibatch": 10_000, "ppo.clip": 1e-4}).update(0)
    assert metrics["clip_fraction"] == 0
    assert metrics["approx_kl"] == pytest.approx(0, abs=1e-7)
    assert learner(overrides | {"ppo.clip": 1e-4}).update(0)["clip_fraction"] > 0


@pytest.mark.parametrize("overrides", [PAIR, PAIR | TACTICS, POOL, MIX])
def test_both_backends_give_the_same_weights(overrides):
    batch, aec = (learner(overrides | {"backend": name}, updates=4).policy for name in ("batch", "aec"))
    assert same_tensors(batch.state_dict(), aec.state_dict())
    assert not same_tensors(batch.state_dict(), learner(overrides).policy.state_dict())


@pytest.mark.parametrize(
    "overrides", [PAIR | {"precision": "auto"}, PAIR | TACTICS | {"backend": "aec"}, POOL, MIX, RULE]
)
def test_a_restored_learner_goes_on_bit_for_bit(overrides):
    first, second = learner(overrides, updates=3), learner(overrides)
    second.policy.load_state_dict(first.policy.state_dict())
    second.restore(first.shared_state(), first.local_state())
    assert [first.update(0.5) for _ in range(3)] == [second.update(0.5) for _ in range(3)]
    assert same_tensors(first.policy.state_dict(), second.policy.state_dict())


def test_ranks_start_with_the_same_weights_and_other_deals():
    one, other = learner(rank=0), learner(rank=1)
    assert same_tensors(one.policy.state_dict(), other.policy.state_dict())
    assert not same_tensors(one.local_state(), other.local_state())


def test_past_copies_follow_the_learner():
    trained = learner(POOL, updates=2)
    newest = {name: trained.shared_state()[f"past.1.{name}"] for name in trained.policy.state_dict()}
    assert same_tensors(newest, trained.policy.state_dict())


def test_past_copies_take_turns_however_long_an_update_is():
    trained = learner({"opponents": {"share": 1.0, "past": 2, "past_every": 64}}, updates=2)
    untrained = learner().policy.state_dict()
    for slot in range(2):
        assert not same_tensors({name: trained.shared_state()[f"past.{slot}.{name}"] for name in untrained}, untrained)


def test_an_illegal_move_in_the_pool_names_its_agent():
    with pytest.raises(SchottenError, match="'py:sample_agents:Passer' in the pool"):
        learner({"opponents": {"share": 1.0, "agents": ["py:sample_agents:Passer"]}}, updates=1)


@pytest.mark.parametrize("network", [{}, PAIR])
def test_a_rollout_too_short_to_learn_from_does_no_harm(network):
    tiny = learner(network | {"ppo.games": 1, "ppo.rollout_steps": 2, "opponents": {"share": 1, "past": 1}}, 3)
    assert all(weight.isfinite().all() for weight in tiny.policy.state_dict().values())


def test_a_short_run_learns_to_beat_random_play():
    trained = learner(PAIR | {"ppo": {"games": 64, "rollout_steps": 48, "minibatch": 128}}, updates=15)
    (result,) = training.evaluate(NetworkAgent(trained.policy), [make_bot("random")], games=200)
    assert result["score"] > 0.9


def test_a_wrapper_may_not_change_the_observation():
    with pytest.raises(SchottenError, match="custom network"):
        learner({"backend": "aec", "wrappers": ["sample_code:Floats"]})


def test_a_network_in_bfloat16_plays_with_its_newest_weights(tmp_path):
    """Autocast keeps its copies of the weights until the outermost block ends, and a whole run lies in one."""
    rows = metrics(train_tiny(tmp_path, {"precision": "bfloat16"}))
    assert all(row["approx_kl"] > 1e-7 for row in rows)

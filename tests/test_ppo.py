import numpy as np
import pytest
import torch
from pettingzoo.utils import BaseWrapper
from tiny_runs import same_tensors, tiny_config

import training
from schotten_env import SchottenError, make_bot
from training.networks.agent import NetworkAgent
from training.ppo.advantages import NOT_LEARNER, estimate_advantages
from training.ppo.learner import Learner
from training.ppo.optimizer import Soap
from training.ppo.rollout import Rollout
from training.ppo.update import pick_steps

PAIR = {"network": {"custom": None, "options": {}, "stone_width": 16, "move_width": 16}}
TACTICS = {"rules": {"tactics": True, "rounds": 2}, "ppo.rollout_steps": 100}
POOL = {"opponents": {"share": 1.0, "agents": ["random", "heuristic"], "past": 2, "past_every": 200}}


def learner(overrides=None, updates=0, rank=0):
    config = tiny_config(overrides)
    made = Learner(config, torch.device("cpu"), rank, opponents=[*map(training.load_agent, config.opponents.agents)])
    for _ in range(updates):
        made.update(0.5)
    return made


def returns(seats, values, rewards, done, gamma=1.0, gae_lambda=1.0):
    """For one game. None where a step has no return."""
    columns = zip((seats, values, rewards, done), (np.int8, np.float32, np.float32, bool), strict=True)
    advantages, known = estimate_advantages(*(np.array(c, kind)[:, None] for c, kind in columns), gamma, gae_lambda)
    return [a + value if k else None for a, value, k in zip(advantages[:, 0], values, known[:, 0], strict=True)]


def test_each_seat_gets_its_own_return_when_one_moves_several_times_in_a_row():
    rewards = [(0, 0)] * 4 + [(1, -1)]
    got = returns([0, 1, 1, 1, 0], [0.5] * 5, rewards, [0, 0, 0, 0, 1], gamma=0.5)
    assert got == [0.5, -0.25, -0.5, -1, 1]


def test_shaped_rewards_count_for_their_own_seat_whoever_moved():
    assert returns([0, 1, 0, 1], [0] * 4, [(2, 0), (3, 5), (0, 7), (1, -1)], [0, 0, 0, 1]) == [6, 11, 1, -1]


def test_an_unfinished_game_is_valued_by_each_seats_last_step_and_nothing_crosses_a_games_end():
    got = returns([0, 0, 1, 0, 1], [0, 0, 0, 0.25, 0.5], [(-1, 1), (0, 0), (0, 2), (0, 0), (0, 0)], [1, 0, 0, 0, 0])
    assert got == [-1, 0.25, 2.5, None, None]


def test_lambda_blends_the_next_value_with_the_outcome_and_an_opponents_step_has_no_return():
    got = returns([0, NOT_LEARNER, 0], [0, 0, 0.5], [(0, 0), (0, 0), (1, -1)], [0, 0, 1], gae_lambda=0.5)
    assert got == [0.75, None, 1]


@pytest.mark.parametrize("overrides", [{}, PAIR, PAIR | TACTICS])
def test_the_ratio_is_one_before_the_first_gradient_step(overrides):
    metrics = learner(overrides | {"ppo.minibatch": 10_000, "ppo.clip": 1e-4}).update(0)
    assert metrics["clip_fraction"] == 0
    assert metrics["approx_kl"] == pytest.approx(0, abs=1e-7)
    assert learner(overrides | {"ppo.clip": 1e-4}).update(0)["clip_fraction"] > 0


@pytest.mark.parametrize("overrides", [PAIR, PAIR | TACTICS, POOL])
def test_both_backends_give_the_same_weights(overrides):
    batch, aec = (learner(overrides | {"backend": name}, updates=4).policy for name in ("batch", "aec"))
    assert same_tensors(batch.state_dict(), aec.state_dict())
    assert not same_tensors(batch.state_dict(), learner(overrides).policy.state_dict())


@pytest.mark.parametrize("overrides", [PAIR | {"precision": "auto"}, PAIR | TACTICS | {"backend": "aec"}, POOL])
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


def test_a_pool_too_large_for_the_games_is_refused():
    with pytest.raises(SchottenError, match="more members than pairs of games"):
        learner({"opponents": {"share": 0.25, "past": 2}})


@pytest.mark.parametrize("network", [{}, PAIR])
def test_a_rollout_too_short_to_learn_from_does_no_harm(network):
    tiny = learner(network | {"ppo.games": 1, "ppo.rollout_steps": 2, "opponents": {"share": 1, "past": 1}}, 3)
    assert all(weight.isfinite().all() for weight in tiny.policy.state_dict().values())


def test_picking_steps_by_advantage_is_unbiased():
    generator = np.random.default_rng(0)
    advantages = generator.normal(size=200_000).astype(np.float32)
    rollout = Rollout(None, None, None, None, None, advantages, np.ones(len(advantages), bool))
    picked, weights = pick_steps(rollout, 0.3, generator)
    assert len(picked) / len(advantages) == pytest.approx(0.3, abs=0.01)
    assert np.square(advantages[picked]).mean() > 1.5
    assert np.square(advantages[picked]) @ weights[picked] == pytest.approx(1, abs=0.02)


def test_soap_gets_much_further_than_adam_on_a_badly_scaled_problem():
    def final_error(rotate):
        torch.manual_seed(0)
        inputs = torch.randn(256, 8) * torch.logspace(0, -1.5, 8) @ torch.linalg.qr(torch.randn(8, 8)).Q
        target, weight = torch.randn(8, 4), torch.zeros(8, 4, requires_grad=True)
        optimizer = Soap([weight], rotate)
        for step in range(400):
            optimizer.step(torch.autograd.grad((inputs @ (weight - target)).square().mean(), [weight]), 0.05)
            if step % 10 == 0:
                optimizer.refresh()
        return (weight - target).square().mean().item()

    assert final_error(rotate=True) < final_error(rotate=False) / 3


def test_weight_decay_shrinks_a_weight_without_a_gradient():
    weight = torch.ones(2, 2)
    Soap([weight], True, weight_decay=0.5).step([torch.zeros(2, 2)], 0.5)
    assert (weight == 0.75).all()


def test_a_short_run_learns_to_beat_random_play():
    trained = learner(PAIR | {"ppo": {"games": 64, "rollout_steps": 48, "minibatch": 128}}, updates=15)
    (result,) = training.evaluate(NetworkAgent(trained.policy), [make_bot("random")], games=200)
    assert result["score"] > 0.9


class Floats(BaseWrapper):
    def observe(self, agent):
        obs = super().observe(agent)
        return obs | {"observation": obs["observation"].astype(float)}


def test_a_wrapper_may_not_change_the_observation():
    with pytest.raises(SchottenError, match="custom network"):
        learner({"backend": "aec", "wrappers": ["test_ppo:Floats"]})

"""PPO's arithmetic, on examples small enough to work by hand."""

import math

import numpy as np
import pytest
import torch

from training.config.schema import PPOConfig
from training.networks.inputs import Inputs
from training.networks.policy import Output
from training.ppo.algorithm import NOT_LEARNER, Rollout, compute_gae, importance_sample, ppo_update


def returns(seats, values, rewards, done, gamma=1.0, gae_lambda=1.0):
    """For one game. None where a step has no return."""
    columns = zip((seats, values, rewards, done), (np.int8, np.float32, np.float32, bool), strict=True)
    advantages, valid = compute_gae(*(np.array(c, kind)[:, None] for c, kind in columns), gamma, gae_lambda)
    return [a + value if k else None for a, value, k in zip(advantages[:, 0], values, valid[:, 0], strict=True)]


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


def test_picking_steps_by_advantage_is_unbiased():
    rng = np.random.default_rng(0)
    advantages = rng.normal(size=200_000).astype(np.float32)
    rollout = Rollout(None, None, None, None, None, None, advantages, np.ones(len(advantages), bool))
    picked, weights = importance_sample(rollout, 0.3, rng)
    assert len(picked) / len(advantages) == pytest.approx(0.3, abs=0.01)
    assert np.square(advantages[picked]).mean() > 1.5
    assert np.square(advantages[picked]) @ weights[picked] == pytest.approx(1, abs=0.02)


class Table:
    """A policy for decisions of two moves, and its optimiser. Each output is a parameter, so gradients show on it."""

    device = torch.device("cpu")

    def __init__(self, chances, value=0.0, critic_value=0.0, belief_loss=0.0):
        logits = torch.tensor([[chance, 1 - chance] for chance in chances]).log()
        others = [torch.full((len(chances),), number) for number in (value, critic_value, belief_loss)]
        self.parameters = [tensor.requires_grad_() for tensor in (logits, *others)]
        self.param_groups = [{"params": self.parameters}]

    def __call__(self, inputs):
        logits, *others = (parameter[inputs.per_game["rows"]] for parameter in self.parameters)
        return Output(logits.flatten(), *others)

    def step(self):
        gradients, learning_rate = [parameter.grad for parameter in self.parameters], self.param_groups[0]["lr"]
        logits, *others = gradients
        self.first_logit, self.value, self.critic_value, self.belief_loss = (
            g.tolist() for g in (logits[:, 0], *others)
        )
        self.norm, self.learning_rate = torch.cat([g.flatten() for g in gradients]).norm().item(), learning_rate

    def zero_grad(self):
        pass


class Unshuffled:
    """In place of a generator: every draw is the given number."""

    def __init__(self, draw):
        self.random, self.permutation = (lambda count: np.full(count, draw)), (lambda picked: picked)


def update(table, advantages, *, valid=True, draw=0.0, progress=0.0, **settings):
    """One gradient step, on decisions that took their first move at a chance of 0.5, and got a return of 1."""
    steps = len(advantages)
    inputs = Inputs.from_masks(np.ones((steps, 2), np.int8))
    inputs.per_game["rows"] = torch.arange(steps)
    zeros = np.zeros(steps, np.float32)
    columns = zeros.astype(int), zeros + math.log(0.5), zeros, zeros + 1, np.float32(advantages), (zeros == 0) & valid
    config = PPOConfig(**{"sample_share": 1, "entropy_coef": 0, "max_grad_norm": 1000} | settings)
    return ppo_update(table, table, Rollout(inputs, None, *columns), config, progress, 1, Unshuffled(draw), 1)


@pytest.mark.parametrize(
    ("chance", "advantage", "loss", "slope"),
    [
        (0.55, 1, -1.1, -1.1 * 0.45),  # within the clip, the slope in the logit is -advantage * ratio * (1 - chance)
        (0.55, -1, 1.1, 1.1 * 0.45),
        (0.75, 1, -1.2, 0),  # a good move is already likelier by more than the clip
        (0.25, -1, 0.8, 0),  # a bad move is already rarer
        (0.75, -1, 1.5, 1.5 * 0.25),  # a change for the worse is never clipped
        (0.25, 1, -0.5, -0.5 * 0.75),
    ],
)
def test_the_policy_loss_is_clipped_on_both_sides(chance, advantage, loss, slope):
    table, ratio = Table([chance]), chance / 0.5
    metrics = update(table, [advantage], clip=0.2)
    assert (metrics["policy_loss"], *table.first_logit) == pytest.approx((loss, slope), abs=1e-6)
    assert metrics["approx_kl"] == pytest.approx(ratio - 1 - math.log(ratio), abs=1e-6)
    assert metrics["clip_fraction"] == (chance != 0.55)


def test_the_entropy_bonus_pulls_toward_even_chances():
    table = Table([0.75, 0.25])
    metrics = update(table, [0, 0], entropy_coef=0.1)
    assert metrics["entropy"] == pytest.approx(-0.75 * math.log(0.75) - 0.25 * math.log(0.25))
    slope = 0.1 * 0.75 * 0.25 * math.log(3) / 2  # descending it lowers the likelier logit
    assert table.first_logit == pytest.approx([slope, -slope])


def test_both_values_learn_the_return_and_each_loss_has_its_coefficient():
    table = Table([0.5], value=0.5, critic_value=2.0, belief_loss=0.25)
    metrics = update(table, [0], value_coef=3, belief_coef=7)
    assert (metrics["value_loss"], metrics["belief_loss"]) == ((0.5**2 + 1**2) / 2, 0.25)
    assert (table.value, table.critic_value, table.belief_loss) == ([3 * -0.5], [3 * 1], [7])


def test_advantages_are_scaled_but_not_centred_and_only_valid_steps_count():
    table = Table([0.5] * 3)
    update(table, [7, 1, 0], valid=np.array([True, True, False]))  # their root mean square is 5
    assert table.first_logit == pytest.approx([-7 / 5 * 0.5 / 2, -1 / 5 * 0.5 / 2, 0])
    assert table.value == [-0.5, -0.5, 0]


def test_a_picked_step_weighs_the_inverse_of_its_chance():
    table = Table([0.5] * 4)
    # The mean size is 1, and a step's chance is (its size + 0.3) * 0.65 / 1.3, up to 1: 1, 0.65, 0.4 and 0.15.
    update(table, [2.5, -1, 0.5, 0], sample_share=0.65, draw=0.3)
    weights = np.array([1, 1 / 0.65, 1 / 0.4, 0]) / 4
    assert table.value == pytest.approx(-weights)
    assert table.first_logit == pytest.approx(-weights * [2.5, -1, 0.5, 0] / math.sqrt(7.5 / 4) * 0.5)


def test_the_schedules_are_linear_and_the_gradient_is_clipped_as_a_whole():
    table = Table([0.5], value=5.0)
    ends = {"learning_rate": 0.5, "final_learning_rate": 0.1, "entropy_coef": 0.08, "final_entropy_coef": 0}
    metrics = update(table, [1], progress=0.25, max_grad_norm=2, **ends)
    assert (table.learning_rate, metrics["entropy_coef"], table.norm) == pytest.approx((0.4, 0.06, 2))
    assert table.value[0] == pytest.approx(-4 * table.critic_value[0])

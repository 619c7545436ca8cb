import numpy as np
import pytest
import torch
from tiny_runs import tiny_config

from training.networks.inputs import Inputs
from training.ppo.dormancy import dormancy_loss
from training.ppo.learner import Learner

PAIR = {"network": {"custom": None, "options": {}, "stone_width": 16, "move_width": 16}}


class Units:
    """A policy that is one ReLU on given inputs, a row for each step."""

    device = torch.device("cpu")

    def __init__(self, rows):
        self.rows = torch.tensor(rows, requires_grad=True)

    def run_in_torch(self, inputs):
        return self.rows[: len(inputs.counts)].relu()

    def loss(self, steps):
        return dormancy_loss(self, Inputs.from_masks(np.ones((steps, 2), np.int8)))


def test_only_a_unit_whose_input_stays_far_below_zero_is_pushed_up():
    units = Units([[1.0, 0.0, -3.0], [2.0, -2.0, -5.0]])
    loss = units.loss(steps=2)
    loss.backward()
    assert loss.item() == 4 - 1.5
    assert units.rows.grad.tolist() == [[0, 0, -0.5], [0, 0, -0.5]]


def test_an_empty_minibatch_has_no_loss():
    assert Units([[-1.0]]).loss(steps=0) == 0


@pytest.mark.parametrize(("network", "layer"), [({}, "network.body.0"), (PAIR, "value.0")], ids=["custom", "pair"])
@pytest.mark.parametrize("coef", [0, 0.01])
def test_a_layer_that_never_fires_learns_only_with_the_loss(network, layer, coef):
    learner = Learner(tiny_config(network | {"ppo.dormancy_coef": coef, "ppo.optimizer": "adam"}), torch.device("cpu"))
    bias = learner.policy.get_submodule(layer).bias
    bias.data.fill_(-100)
    learner.update(0)
    assert (bias > -100).tolist() == [coef > 0] * len(bias)

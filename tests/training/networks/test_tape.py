"""The tape that a CPU replays gives what PyTorch gives for the same network, which is what a GPU runs."""

import copy
import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from fresh_python import run
from moments import moments, picks, stacked

from schotten_env import BatchEnv
from schotten_env.engine.layout import HIDDEN_SIZE
from training.config.schema import NetworkConfig
from training.networks import seeded_policy
from training.networks.agent import NetworkAgent
from training.networks.pair import PairNetwork


def encoded(policy, for_critic):
    """Games at all stages, in a number that leaves a last chunk short. One of them has no moves."""
    env, seen = BatchEnv(1, seed=0, tactics=policy.tactics), []
    for turn in range(83):
        obs = env.observe()
        seen.append((*obs.values(), env.state()[:, -HIDDEN_SIZE:]))
        env.step(picks(obs["action_mask"], turn))
    observations, masks, hidden = map(np.concatenate, zip(*seen, strict=True))
    masks[5] = 0
    return policy.encode(observations, masks, hidden if for_critic else None)


def answers_and_gradients(policy, inputs):
    answers = torch.cat([answer for answer in policy(inputs) if answer is not None])
    slopes = torch.randn(len(answers), generator=torch.Generator().manual_seed(0))
    return answers, *torch.autograd.grad(answers @ slopes, [*policy.parameters()], materialize_grads=True)


@pytest.mark.parametrize("tactics", [False, True])
@pytest.mark.parametrize(
    ("stones", "moves", "blocks", "for_critic"),
    [(8, 16, 1, False), (21, 32, 3, True), (96, 48, 2, True), (130, 80, 1, True)],
)
def test_answers_and_gradients_are_those_of_pytorch(tactics, stones, moves, blocks, for_critic, monkeypatch):
    policy = seeded_policy(NetworkConfig(stone_width=stones, move_width=moves, blocks=blocks), tactics, 0)
    inputs = encoded(policy, for_critic)
    replayed = answers_and_gradients(policy, inputs)
    monkeypatch.setattr(PairNetwork, "_replay", PairNetwork._run_in_torch)
    in_torch = answers_and_gradients(policy, inputs)
    for ours, theirs in zip(replayed, in_torch, strict=True):
        assert (ours - theirs).norm() <= 2e-3 * theirs.norm() + 1e-4  # rounding may switch a unit or a maximum
    assert replayed[0].detach() == pytest.approx(in_torch[0].detach(), abs=1e-5)


@pytest.fixture
def agent():
    return NetworkAgent(seeded_policy(NetworkConfig(), False, 0))


def test_an_answer_is_the_same_to_the_bit_alone_and_in_any_batch(agent):
    games = [game for game in moments({}) if not game.is_over]
    together = agent.assess(stacked(games))[0]
    assert np.array_equal(together, [agent.assess(stacked([game]))[0][0] for game in games])


def in_place(layer):
    with torch.no_grad():
        layer.bias += 0.25


def through_data(layer):
    layer.bias.data.add_(0.25)


def with_new_data(layer):
    layer.bias.data = layer.bias.data + 0.25


def with_a_new_parameter(layer):
    layer.bias = torch.nn.Parameter(layer.bias + 0.25)


@pytest.mark.parametrize("change", [in_place, through_data, with_new_data, with_a_new_parameter])
def test_a_change_to_a_weight_is_noticed_however_it_is_made(agent, change):
    obs = stacked(moments({})[:3])
    before = agent.assess(obs)[1]
    change(agent.policy.value[-1])
    assert agent.assess(obs)[1] == pytest.approx(before + 0.25, abs=1e-6)


def test_a_copy_has_its_own_weights_and_a_tape_keeps_no_network_alive():
    agent, obs = NetworkAgent(seeded_policy(NetworkConfig(), False, 0)), stacked(moments({})[:3])
    size, before = len(pickle.dumps(agent)), agent.assess(obs)[1]
    assert len(pickle.dumps(agent)) == size
    twin, network = copy.deepcopy(agent), weakref.ref(agent.policy)
    in_place(agent.policy.value[-1])
    del agent
    gc.collect()
    assert network() is None
    assert np.array_equal(twin.assess(obs)[1], before)


def test_threads_can_share_a_network(agent):
    batches = [stacked(moments({})[start:] * 8) for start in range(12)]
    with ThreadPoolExecutor(4) as pool:
        for obs, (probabilities, _) in zip(batches, pool.map(agent.assess, batches), strict=True):
            assert np.array_equal(probabilities, agent.assess(obs)[0])


PRODUCTS = """
import numpy as np
from schotten_env.compiling import compiled
from training.networks.tape import simd

@compiled
def multiply(target, left, right, rows, inner, columns):
    simd.multiply((target, 0), (left, 0, inner, 1), (right, 0), (rows, inner, columns))

worst, generator = 0, np.random.default_rng(0)
for rows, inner, columns in [(1, 1, 16), (7, 3, 32), (19, 21, 80), (16, 9, 112)]:
    shapes = (rows, columns), (rows, inner), (inner, columns)
    target, left, right = (generator.random(shape, np.float32) for shape in shapes)
    expected = target + left @ right
    multiply(target.ravel(), left.ravel(), right.ravel(), rows, inner, columns)
    worst = max(worst, np.abs(target - expected).max())
print(worst)
"""


def test_products_are_right_with_the_tiles_of_a_processor_without_wide_vectors(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CPU_NAME", "generic")
    assert float(run(PRODUCTS, tmp_path, NUMBA_CACHE_DIR=str(tmp_path))[0]) < 1e-5

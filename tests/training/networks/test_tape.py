"""Agents and the learner get PyTorch's answers, from the tape where it gives them, and else from PyTorch itself."""

import copy
import gc
import pickle
import random
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from fresh_python import run
from moments import moments, picks, stacked
from tiny_runs import metrics, train_tiny
from torch import nn
from torch.nn.utils import parametrizations, prune

import training
from schotten_env import BatchEnv, Game
from schotten_env.engine.layout import HIDDEN_SIZE
from schotten_env.engine.state import STONES
from training.agents.loading import network_of
from training.config.schema import NetworkConfig
from training.networks import seeded_policy
from training.networks.agent import NetworkAgent
from training.networks.graph import STONE
from training.networks.pair.network import Block, PairNetwork
from training.networks.tape import Tape, guess_hand, logits_and_values, run_policy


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


def answers_and_gradients(policy, output):
    answers = torch.cat([answer for answer in output if answer is not None])
    slopes = torch.randn(len(answers), generator=torch.Generator().manual_seed(0))
    return answers, *torch.autograd.grad(answers @ slopes, [*policy.parameters()], materialize_grads=True)


def assert_as_in_pytorch(policy, inputs):
    ours = answers_and_gradients(policy, run_policy(policy, inputs))
    in_torch = answers_and_gradients(policy, policy(inputs))
    for one, other in zip(ours, in_torch, strict=True):
        assert (one - other).norm() <= 2e-3 * other.norm() + 1e-4  # rounding may switch a unit or a maximum
    with torch.no_grad():
        played = torch.cat([answer for answer in run_policy(policy, inputs) if answer is not None])
    for array, expected in zip(logits_and_values(policy, inputs), policy(inputs)[::2], strict=True):
        assert array == pytest.approx(expected.detach().numpy(), rel=1e-4, abs=1e-5)
    for answers in (ours[0], played):
        torch.testing.assert_close(answers, in_torch[0], rtol=1e-4, atol=1e-5)


@pytest.fixture
def is_taped(monkeypatch):
    """Whether a tape answers for a policy, both with gradients and without."""
    calls, prepare = [], Tape._batch
    monkeypatch.setattr(Tape, "_batch", lambda tape, inputs: calls.append(inputs) or prepare(tape, inputs))

    def check(policy, inputs):
        calls.clear()
        run_policy(policy, inputs)
        with torch.no_grad():
            run_policy(policy, inputs)
        return sum(each is inputs for each in calls) == 2

    return check


@pytest.mark.parametrize("tactics", [False, True])
@pytest.mark.parametrize(
    ("stones", "moves", "blocks", "for_critic"),
    [(8, 16, 1, False), (21, 32, 3, True), (96, 48, 2, True), (130, 80, 1, True)],
)
def test_answers_and_gradients_are_those_of_pytorch(tactics, stones, moves, blocks, for_critic, is_taped):
    policy = seeded_policy(NetworkConfig(stone_width=stones, move_width=moves, blocks=blocks), tactics, 0).as_private()
    inputs = encoded(policy, for_critic)
    assert is_taped(policy, inputs)
    assert_as_in_pytorch(policy, inputs)


def small_policy():
    return seeded_policy(NetworkConfig(stone_width=16, move_width=16, blocks=2), False, 0).as_private()


@pytest.fixture(scope="module")
def inputs():
    return encoded(small_policy(), True)


def any_layer(policy, rng):
    """The holder and the name of a linear layer."""
    found = [(holder, *child) for holder in policy.modules() for child in holder.named_children()]
    return rng.choice([(holder, name) for holder, name, layer in found if type(layer) is nn.Linear])


def followed_by(*makers):
    def edit(policy, rng):
        holder, name = any_layer(policy, rng)
        layer = getattr(holder, name)
        setattr(holder, name, nn.Sequential(layer, *(make(layer.out_features) for make in makers)))

    return edit


def to_a_layer(change):
    return lambda policy, rng: change(getattr(*any_layer(policy, rng)))


def replace_a_layer(policy, rng):
    layer = getattr(*(place := any_layer(policy, rng)))
    setattr(*place, nn.Linear(layer.in_features, layer.out_features, bias=rng.random() < 0.5))


def transpose_a_weight(policy, rng):
    weight = rng.choice([weight for weight in policy.parameters() if weight.shape == (16, 16)])
    weight.data = weight.data.T


class Halved(nn.Module):
    def forward(self, x):
        return x * 0.5


def negating(kind, method):
    return type("Negating", (kind,), {method: lambda *args: -getattr(kind, method)(*args)})


EDITS = {
    "replace a layer": replace_a_layer,
    "add a layer": followed_by(lambda _: nn.ReLU(), lambda width: nn.Linear(width, width)),
    "delete a block": lambda policy, _: policy.blocks.__delitem__(slice(1, 2)),
    "repeat a block": lambda policy, _: policy.blocks.append(policy.blocks[0]),
    "reverse the blocks": lambda policy, _: setattr(policy, "blocks", policy.blocks[::-1]),
    "edit a buffer": lambda policy, rng: policy.blocks[0].lines.membership[rng.randrange(7)].add_(0.5),
    "replace a buffer": lambda policy, _: setattr(policy.critic.lines, "membership", torch.rand(4, STONES)),
    "scale a weight": to_a_layer(lambda layer: layer.weight.data.mul_(2)),
    "tie two layers": lambda policy, _: setattr(policy.blocks[0], "stone_from_game", policy.blocks[0].stone_from_stone),
    "LayerNorm": followed_by(nn.LayerNorm),
    "GELU": followed_by(lambda _: nn.GELU()),
    "a module of one's own": followed_by(lambda _: Halved()),
    "a hook": to_a_layer(lambda layer: layer.register_forward_hook(lambda _, __, output: -output)),
    "a hook before": to_a_layer(lambda layer: layer.register_forward_pre_hook(lambda _, args: args[0] + 1)),
    "another forward": to_a_layer(lambda layer: setattr(layer, "forward", nn.Sequential(copy.copy(layer), nn.Tanh()))),
    "pruning": to_a_layer(lambda layer: prune.l1_unstructured(layer, "weight", 0.5)),
    "weight norm": to_a_layer(lambda layer: prune.is_pruned(layer) or parametrizations.weight_norm(layer)),
    "another class": to_a_layer(lambda layer: setattr(layer, "__class__", negating(nn.Linear, "forward"))),
    "a subclass for the whole": lambda policy, _: setattr(policy, "__class__", negating(PairNetwork, "value_of")),
    "transpose a weight": transpose_a_weight,
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_after_the_first_move_counts(edit, inputs, is_taped):
    torch.manual_seed(0)
    agent = NetworkAgent(policy := small_policy())
    assert is_taped(policy, inputs)
    EDITS[edit](agent.policy, random.Random(0))
    assert_as_in_pytorch(policy, inputs)


@pytest.mark.parametrize("name", ["champion", "sample:champion", "search:2:champion"])
def test_an_agent_keeps_its_tape_until_a_user_takes_the_network(name, is_taped):
    network = network_of(agent := training.load_agent(name))
    training.evaluate(agent, "random", 2, progress=False)
    training.analyse(Game(0), agent=agent, effort=0.1)
    assert is_taped(network, encoded(network, False))
    assert not is_taped(agent.policy, encoded(network, False))


def test_a_network_that_a_user_has_loaded_is_not_taped(is_taped):
    policy = training.load_policy("champion")
    assert not is_taped(policy, encoded(policy, False))


def step_of(optimizer):
    def change(policy):
        for weight in policy.parameters():
            weight.grad = torch.ones_like(weight)
        optimizer(policy.parameters(), lr=0.01).step()

    return change


def load_other_weights(policy):
    policy.load_state_dict(seeded_policy(policy.config, False, 1).state_dict())


@pytest.mark.parametrize("change", [step_of(training.Soap), step_of(torch.optim.AdamW), load_other_weights])
def test_a_tape_follows_the_trainers_changes_to_the_weights(change, inputs, is_taped):
    policy = small_policy()
    assert is_taped(policy, inputs)
    change(policy)
    assert_as_in_pytorch(policy, inputs)


def test_an_agent_that_is_loaded_in_inference_mode_plays_the_same():
    obs = stacked(moments({})[:9])
    with torch.inference_mode():
        agent = training.load_agent("champion")
    assert np.array_equal(agent.act_batch(obs), training.load_agent("champion").act_batch(obs))


# What someone might put at the end of `Block.forward`, and whether a tape can do it.
REWRITES = [
    (lambda block, graph, moves: moves + block.move_from_move(moves).relu(), True),
    (lambda block, graph, moves: moves + graph.gather(graph.scatter_max(moves, STONE, STONES), STONE), True),
    (lambda block, graph, moves: moves + block.gate(moves), False),
    (lambda block, graph, moves: moves * 0.5, False),
    (lambda block, graph, moves: moves + block.game.bias, False),
    (
        lambda block, graph, moves: graph.gather(graph.mix(block.mixing, graph.scatter_max(moves, 0, 9)), 0),
        False,
    ),
]


@pytest.mark.parametrize(("rewrite", "taped"), REWRITES)
def test_a_network_whose_source_is_edited_is_taped_only_if_the_trial_agrees(
    rewrite, taped, inputs, is_taped, monkeypatch
):
    def forward(block, graph, *args, original=Block.forward):
        game, stones, moves = original(block, graph, *args)
        return game, stones, rewrite(block, graph, moves)

    monkeypatch.setattr(Block, "forward", forward)
    policy = small_policy()
    for block in policy.blocks:
        block.gate, block.mixing = nn.Linear(16, 1), nn.Parameter(torch.eye(STONES))
        nn.init.zeros_(block.gate.weight)
    assert is_taped(policy, inputs) == taped
    assert_as_in_pytorch(policy, inputs)


def test_the_trial_refuses_a_tape_that_can_be_recorded_but_is_wrong(inputs, is_taped, monkeypatch):
    monkeypatch.setattr("training.networks.graph.POOL_SCALE", 0.25)  # the recorder keeps its own
    assert not is_taped(small_policy(), inputs)


def test_the_trial_refuses_a_network_that_changes_what_its_heads_give(inputs, is_taped, monkeypatch):
    def sharper(*args, original=PairNetwork.forward):
        return (output := original(*args))._replace(logits=2 * output.logits)

    monkeypatch.setattr(PairNetwork, "forward", sharper)
    assert not is_taped(small_policy(), inputs)


@pytest.mark.parametrize("for_all_layers", [False, True])
def test_a_hook_sees_every_move_until_it_is_removed(agent, for_all_layers):
    obs, seen, logit = stacked(moments({})[:3]), [], agent.policy.logit
    before = agent.assess(obs)[0]
    register = nn.modules.module.register_module_forward_hook if for_all_layers else logit.register_forward_hook
    with register(lambda layer, _, output: seen.append(output.shape) or 0 * output if layer is logit else None):
        for _ in range(2):
            assert agent.assess(obs)[0] == pytest.approx(obs["action_mask"] / obs["action_mask"].sum(1, keepdims=True))
    assert np.array_equal(agent.assess(obs)[0], before)
    assert seen == [(obs["action_mask"].sum(), 1)] * 2


@pytest.mark.parametrize("games", [0, 1])
def test_pytorch_too_answers_for_no_games_and_for_no_moves(agent, games):
    over = next(game for game in moments({}) if game.is_over)
    obs = {key: row[None][:games] for key, row in over.observe(0).items()}
    taped = agent.assess(obs)
    agent.policy.register_forward_hook(lambda *_: None)
    for in_torch, expected in zip(agent.assess(obs), taped, strict=True):
        assert in_torch == pytest.approx(expected, abs=1e-5)


def test_a_gradient_penalty_reaches_the_weights(inputs):
    policy = small_policy()
    [slope] = torch.autograd.grad(policy(inputs).value.sum(), policy.embed_stones.weight, create_graph=True)
    assert torch.autograd.grad(slope.square().sum(), policy.value[0].weight)[0].any()


def test_the_guess_at_the_other_hand_follows_an_edit(agent):
    obs = stacked(moments({})[:9]).values()
    for _ in range(2):
        assert guess_hand(agent.policy, *obs) == pytest.approx(agent.policy.guess_hand(*obs), abs=1e-5)
        agent.policy.belief.by_value = nn.Linear(64, 9)


def test_a_network_with_layer_norm_trains(tmp_path, monkeypatch):
    def with_norm(block, *args, original=Block.__init__):
        original(block, *args)
        block.game = nn.Sequential(block.game, nn.LayerNorm(block.game.out_features))

    monkeypatch.setattr(Block, "__init__", with_norm)
    run = train_tiny(tmp_path, {"network": {"custom": None, "options": {}, "stone_width": 8, "move_width": 16}})
    assert all(0 < row["approx_kl"] < 1 for row in metrics(run))


@pytest.fixture
def agent():
    return NetworkAgent(seeded_policy(NetworkConfig(), False, 0).as_private())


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
    agent, obs = NetworkAgent(seeded_policy(NetworkConfig(), False, 0).as_private()), stacked(moments({})[:3])
    size, before = len(pickle.dumps(agent)), agent.assess(obs)[1]
    assert len(pickle.dumps(agent)) == size
    twin, network = copy.deepcopy(agent), weakref.ref(network_of(agent))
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

"""`backend: device` against `backend: batch`. Each test runs on the CPU, and again on a CUDA GPU where there is one."""

import copy
import functools

import numpy as np
import pytest
import torch
from tiny_runs import UPDATE, metrics, same_tensors, steps, tensors, tiny_config, train_tiny

import training
from schotten_env import SchottenError
from schotten_env.core.states import fields_of
from schotten_env.engine.actions import PASS
from schotten_env.features.columns import MOVE
from training.config.schema import NetworkConfig
from training.device import games as device_games
from training.device import learner
from training.device.games import DeviceGames
from training.device.launching import _type_of
from training.device.ptx import to_ptx
from training.device.slots import TACTIC_SLOTS, fill_slots, run_network
from training.device.soap import StackedSoap
from training.networks import seeded_policy
from training.ppo.algorithm import set_gradients
from training.ppo.backends import BatchBackend
from training.ppo.soap import Soap

PAIR = {"network.custom": None, "network.options": {}, "network.stone_width": 16, "network.move_width": 16}
DEVICE = PAIR | {"backend": "device"}
MIX = [{}, {"expert": True}, {"rounds": 3}, {"rounds": 2, "scoring": "publisher"}]


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA GPU")
    return torch.zeros(1, device=request.param).device


def side_by_side(tactics, device, games, turns):
    """Random games on both backends. Yields them before each step, and checks that the step is the same."""
    batch = BatchBackend(tiny_config({"rules.tactics": tactics, "ppo.games": games, "mix": MIX}), 0)
    ours, rng = DeviceGames(batch.snapshot(), device), np.random.default_rng(0)
    seats, done = (torch.zeros(games, dtype=dtype, device=device) for dtype in (torch.int8, torch.bool))
    rewards = torch.zeros(games, 2, device=device)
    for _ in range(turns):
        yield (view := batch.view()), ours.describe()
        actions = (view.masks * (1 + rng.random(view.masks.shape))).argmax(1)
        step = batch.step(actions)
        ours.step(torch.tensor(actions, device=device), seats, rewards, done)
        np.testing.assert_equal([each.cpu().numpy() for each in (seats, rewards, done)], [view.seats, *step[:2]])
        np.testing.assert_equal(fields_of(ours.snapshot()), fields_of(batch.snapshot()))


@pytest.mark.parametrize("tactics", [False, True])
def test_games_and_features_are_exactly_those_of_the_batch_backend(tactics, device):
    policy, games = seeded_policy(NetworkConfig(), tactics, 0), 500 if device.type == "cuda" else 20
    for view, described in side_by_side(tactics, device, games, 300):
        described, inputs = described._make(each.cpu() for each in described), policy.encode(*view[1:])
        is_legal = torch.arange(described.actions.shape[1]) < described.counts[:, None]
        found = {name: getattr(described, name)[is_legal] for name in ("actions", "moves", "links")}
        found |= {"game": described.game, "stones": described.stones, "critic_features": described.critic}
        expected = inputs.per_game | inputs.per_move
        torch.testing.assert_close(found, {name: expected[name] for name in found}, rtol=0, atol=0)


@pytest.mark.parametrize(("tactics", "feature_version"), [(False, 1), (False, 2), (True, 2)])
def test_the_network_answers_and_learns_on_slots_as_on_lists(tactics, feature_version, device):
    policy = seeded_policy(NetworkConfig(blocks=2, feature_version=feature_version), tactics, 0).train()
    torch.nn.init.normal_(policy.embed_game.weight, std=0.3, generator=torch.Generator().manual_seed(0))
    there, passes = copy.deepcopy(policy).to(device), 0
    for turn, (view, described) in enumerate(side_by_side(tactics, device, 24, 120)):
        rows = np.flatnonzero(view.masks.sum(1) <= TACTIC_SLOTS)
        if turn % 8 and (passes > 2 or not view.masks[:, PASS].any()):
            continue
        passes += view.masks[:, PASS].any()
        slots, actions = fill_slots(there, described)
        slots, actions = slots._make(each[rows] for each in slots), actions[rows]
        found, expected = run_network(there, slots), policy(policy.encode(*(each[rows] for each in view[1:])))
        order = torch.where(slots.mask, actions, 10**6).argsort(1)
        found = found._replace(logits=found.logits.gather(1, order)[slots.mask.gather(1, order)])
        torch.testing.assert_close(found, expected, rtol=1e-4, atol=1e-4, check_device=False)
        ours, theirs = (
            torch.nn.utils.parameters_to_vector(
                torch.autograd.grad(torch.cat(output).square().sum(), [*each.parameters()])
            )
            for output, each in ((found, there), (expected, policy))
        )
        assert (ours.cpu() - theirs).norm() < 2e-3 * theirs.norm()  # rounding may switch a maximum
    assert passes


def test_of_too_many_choices_the_most_promising_are_kept(device):
    policy, cut = seeded_policy(NetworkConfig(), True, 0), 0
    for _, described in side_by_side(True, device, 24, 50):
        slots, _ = fill_slots(policy, described)
        for game in (described.counts > TACTIC_SLOTS).nonzero()[:, 0]:
            gains = described.moves[game, : described.counts[game], MOVE.round_gain].sort().values
            assert torch.equal(slots.moves[game, :, MOVE.round_gain].sort().values, gains[-TACTIC_SLOTS:])
            cut += 1
    assert cut


@pytest.mark.parametrize(
    "kind",
    [
        torch.optim.AdamW,
        functools.partial(Soap, precondition_frequency=30, precondition_early=False, clamp=3, max_precondition_dim=8),
    ],
)
def test_stacked_steps_are_those_of_the_optimiser_that_was_taken_over(kind, device):
    generator, shapes = torch.Generator().manual_seed(0), [(5, 7), (7,), (1, 4), (6, 9), (3, 3)]
    weights = [torch.randn(shape, generator=generator).requires_grad_() for shape in shapes]
    copies = [each.detach().to(device, copy=True).requires_grad_() for each in weights]
    plain, taken = (kind(each, lr=0, betas=(0.9, 0.99), weight_decay=0.1) for each in (weights, copies))
    for optimizer in (plain, taken):  # as a learner makes the state
        [group] = optimizer.param_groups
        set_gradients([*map(torch.zeros_like, group["params"])], group["params"], 1, 1, None)
        optimizer.step()
        for state in optimizer.state.values():
            state["step"] -= 1
    stacked = StackedSoap(taken)
    stacked.learning_rate += 0.01
    plain.param_groups[0]["lr"] = 0.01
    for _ in range(3):
        with stacked.finding_new_bases():
            pass
        for _ in range(30):
            gradients = [torch.randn(shape, generator=generator) * torch.arange(1, shape[-1] + 1) for shape in shapes]
            set_gradients(gradients, weights, 40, 1, None)
            plain.step()
            stacked.step([each.to(device) for each in gradients], 40)
    torch.testing.assert_close(copies, weights, rtol=0, atol=1e-4, check_device=False)


@pytest.mark.parametrize("tactics", [False, True])
def test_torch_can_compile_a_step_and_the_loss_whole(tactics, monkeypatch, tmp_path):
    """A break in the graph would cost speed on a GPU, and nothing would say so."""
    whole = []

    def fused(function, _device):
        return torch.compile(function, fullgraph=True, backend=lambda graph, _: whole.append(graph) or graph)

    monkeypatch.setattr(learner, "fused", fused)
    train_tiny(tmp_path, DEVICE | {"rules.tactics": tactics, "total_steps": 2 * UPDATE})
    assert len(whole) == 2
    torch.compiler.reset()


def test_it_learns_to_beat_random_play(device, tmp_path):
    settings = {"backend": "device", "device": str(device), "precision": "auto", "total_steps": 16_000}
    run = training.train("smoke", tmp_path, settings | {"evaluation.games": 2})
    assert training.evaluate(run, ["random"], 200, workers=1)[0]["score"] > 0.8
    assert max(row["approx_kl"] for row in metrics(run)) < 0.2
    assert 40 < metrics(run)[-1]["episode_length"] < 60


def test_a_stopped_run_resumes_to_the_same_weights_and_can_change_its_backend(device, tmp_path):
    def stop(row):
        if row["step"] == 2 * UPDATE:
            raise InterruptedError

    settings = DEVICE | {"device": str(device), "rules.tactics": True, "ppo.average": 0.5, "ppo.epochs": 2}
    whole = train_tiny(tmp_path / "whole", settings)
    with pytest.raises(InterruptedError):
        train_tiny(tmp_path / "broken", settings, callback=stop)
    assert same_tensors(tensors(training.train(resume=tmp_path / "broken")), tensors(whole))
    for updates, backend in ((7, "batch"), (8, "device")):
        before = tensors(whole)["shared.optimizer.steps"]
        training.train(resume=whole, overrides={"backend": backend, "total_steps": updates * UPDATE})
        assert steps(whole)[-1] == updates * UPDATE
        assert tensors(whole)["shared.optimizer.steps"] > before


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"network.custom": "sample_code:Scorer"}, "network.custom"),
        ({"opponents": {"share": 0.5, "agents": ["random"]}}, "opponents"),
        ({"ppo.loss": "sample_code:loss"}, "ppo.loss"),
        ({"ppo.magnet.coef": 0.1}, "ppo.magnet"),
        ({"start": "small"}, "start"),
        ({"workers": 2}, "workers"),
    ],
)
def test_what_it_cannot_do_is_refused_with_the_way_that_can(settings, key):
    with pytest.raises(SchottenError, match=f"Leave out '{key}', or use 'backend: batch'"):
        tiny_config(DEVICE | settings)


@pytest.mark.slow
def test_the_kernels_assemble_for_a_gpu_and_call_no_library(monkeypatch):
    """A GPU has no C library: `np.sqrt` or `np.exp` in a feature would fail only there."""
    programs = []

    def assemble(kernel, _threads, *arrays):
        programs.append(to_ptx(kernel, tuple(_type_of(each.dtype, each.ndim) for each in arrays)))

    monkeypatch.setattr(device_games, "launch", assemble)
    games = DeviceGames(BatchBackend(tiny_config(), 0).snapshot(), torch.device("cpu"))
    games.describe()
    games.step(torch.zeros(8).long(), torch.zeros(8).char(), torch.zeros(8, 2), torch.zeros(8).bool())
    assert [(b".entry entry(" in program, b".extern" in program) for program in programs] == [(True, False)] * 2

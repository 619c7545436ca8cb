import copy
import math

import numpy as np
import pytest
import torch
from tiny_runs import tiny_config

from schotten_env import SchottenError
from training import Soap
from training.ppo.learner import Learner


def by_the_paper(weight, gradients, lr, beta1, beta2, eps, decay, frequency, carry_variance=True):
    """Algorithm 3 of Vyas and others (2024) in its own letters, with exact eigenvectors. Gives W after each step."""
    rows, columns = weight.shape
    W, M, V = weight.copy(), np.zeros_like(weight), np.zeros_like(weight)
    L, R, QL, QR = np.zeros((rows, rows)), np.zeros((columns, columns)), np.eye(rows), np.eye(columns)
    for t, G in enumerate(gradients, 1):
        M = beta1 * M + (1 - beta1) * G
        V = beta2 * V + (1 - beta2) * (QL.T @ G @ QR) ** 2
        N = QL @ ((QL.T @ M @ QR) / (np.sqrt(V) + eps)) @ QR.T
        W = W - lr * decay * W - lr * math.sqrt(1 - beta2**t) / (1 - beta1**t) * N
        L, R = beta2 * L + (1 - beta2) * G @ G.T, beta2 * R + (1 - beta2) * G.T @ G
        if t % frequency == 0:
            new_left, new_right = np.linalg.eigh(L).eigenvectors, np.linalg.eigh(R).eigenvectors
            if carry_variance:  # ours, not the paper's
                V = (new_left.T @ QL) ** 2 @ V @ (QR.T @ new_right) ** 2
            QL, QR = new_left, new_right
        yield W


def path_of(optimizer_type, weight, gradients, **options):
    parameter = torch.nn.Parameter(torch.tensor(weight))
    optimizer, path = optimizer_type([parameter], **options), []
    for gradient in gradients:
        parameter.grad = torch.tensor(gradient)
        optimizer.step()
        path.append(parameter.detach().numpy().copy())
    return path


@pytest.mark.parametrize(("shape", "frequency", "decay"), [((5, 4), 5, 0), ((3, 7), 3, 0.1), ((6, 6), 1, 0.01)])
def test_every_step_is_that_of_a_plain_version(shape, frequency, decay):
    weight, *gradients = np.random.default_rng(0).normal(size=(31, *shape)) * np.logspace(0, -1, shape[1])
    options = {"lr": 0.1, "betas": (0.8, 0.95), "weight_decay": decay, "precondition_frequency": frequency}
    ours = path_of(Soap, weight, gradients, precondition_early=False, **options)
    np.testing.assert_allclose(ours, [*by_the_paper(weight, gradients, 0.1, 0.8, 0.95, 1e-8, decay, frequency)], 1e-7)


def test_carrying_the_variance_matters_only_until_it_has_been_forgotten():
    weight, *gradients = np.random.default_rng(1).normal(size=(120, 4, 3))
    options = {"lr": 0.1, "betas": (0.5, 0.6), "precondition_frequency": 60, "precondition_early": False}
    ours = np.diff(path_of(Soap, weight, gradients, **options), axis=0)
    papers = np.diff([*by_the_paper(weight, gradients, 0.1, 0.5, 0.6, 1e-8, 0, 60, carry_variance=False)], axis=0)
    assert np.abs(ours[60] - papers[60]).max() > 1e-3
    np.testing.assert_allclose(ours[-10:], papers[-10:], atol=1e-7)


@pytest.mark.parametrize(("shape", "longest"), [((6,), 512), ((2, 3, 4), 512), ((5, 4), 3)])
def test_what_is_not_rotated_gets_adamws_step(shape, longest):
    weight, *gradients = np.random.default_rng(2).normal(2, size=(25, *shape))
    options = {"lr": 0.1, "betas": (0.9, 0.999), "weight_decay": 0.1, "eps": 1e-14}
    ours = path_of(Soap, weight, gradients, max_precondition_dim=longest, **options)
    np.testing.assert_allclose(ours, path_of(torch.optim.AdamW, weight, gradients, **options), atol=1e-9)


def test_autocast_changes_no_step_and_complex_weights_are_refused():
    weight, *gradients = np.random.default_rng(3).normal(size=(5, 4, 3)).astype(np.float32)
    with torch.autocast("cpu"):
        inside = path_of(Soap, weight, gradients)
    np.testing.assert_array_equal(inside, path_of(Soap, weight, gradients))
    with pytest.raises(SchottenError, match="complex"):
        path_of(Soap, weight * 1j, [gradients[0] * 1j])


def test_the_clamp_bounds_a_step():
    def first_step(clamp):
        return -path_of(Soap, np.zeros(1), np.ones((1, 1)), lr=1, clamp=clamp)[0].item()

    assert (first_step(3), first_step(0.25)) == pytest.approx((1, 0.25))


def test_soap_gets_much_further_than_adam_on_a_badly_scaled_problem():
    def final_error(optimizer_type):
        torch.manual_seed(0)
        inputs = torch.randn(256, 8) * torch.logspace(0, -1.5, 8) @ torch.linalg.qr(torch.randn(8, 8)).Q
        target, weight = torch.randn(8, 4), torch.zeros(8, 4, requires_grad=True)
        optimizer = optimizer_type([weight], lr=0.05, betas=(0.9, 0.99))
        for _ in range(400):
            optimizer.zero_grad()
            (inputs @ (weight - target)).square().mean().backward()
            optimizer.step()
        return (weight - target).square().mean().item()

    assert final_error(Soap) < final_error(torch.optim.Adam) / 3


def test_weight_decay_shrinks_a_weight_whose_gradient_is_zero_and_skips_one_without():
    weight, unused = torch.ones(2, 2), torch.ones(2, 2)
    weight.grad = torch.zeros(2, 2)
    Soap([weight, unused], lr=0.5, weight_decay=0.5).step()
    assert (weight == 0.75).all()
    assert (unused == 1).all()


def test_groups_closures_schedulers_and_saved_state_work_as_with_any_optimiser():
    def made(model):
        return Soap([{"params": [model.weight]}, {"params": [model.bias], "lr": 0}], precondition_frequency=3)

    def train(model, optimizer):
        def closure():
            optimizer.zero_grad()
            (loss := model(inputs).square().sum()).backward()
            return loss

        return [optimizer.step(closure).item() for _ in range(5)]

    torch.manual_seed(0)
    inputs, model = torch.randn(8, 3), torch.nn.Linear(3, 2)
    bias, optimizer = model.bias.clone(), made(model)
    scheduler = torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.5)
    first = train(model, optimizer)
    scheduler.step()
    resumed = made(twin := copy.deepcopy(model))
    resumed.load_state_dict(copy.deepcopy(optimizer.state_dict()))
    assert train(twin, resumed) == train(model, optimizer) < first
    assert (resumed.param_groups[0]["lr"], model.bias.tolist()) == (1.5e-3, bias.tolist())


@pytest.mark.parametrize("bad", [{"lr": -1}, {"betas": (0.9, 1)}, {"eps": math.nan}, {"precondition_frequency": 0}])
def test_impossible_settings_are_refused(bad):
    with pytest.raises(SchottenError, match=next(iter(bad))):
        Soap([torch.zeros(1)], **bad)


def test_the_trainers_adam_is_adamw_from_its_first_step(monkeypatch):
    def watched(optimizer, step=torch.optim.AdamW.step):
        [group] = optimizer.param_groups
        steps.append((group["lr"], [weight.grad.clone() for weight in group["params"]]))
        step(optimizer)

    learner, steps = Learner(tiny_config({"ppo": {"optimizer": "adam", "weight_decay": 0.1}}), torch.device("cpu")), []
    weights = [weight.detach().clone() for weight in learner.policy.parameters()]
    with monkeypatch.context() as patch:
        patch.setattr(torch.optim.AdamW, "step", watched)
        learner.update(0)
        learner.update(0.5)
    plain = torch.optim.AdamW(weights, betas=(0.9, 0.99), weight_decay=0.1)
    for plain.param_groups[0]["lr"], gradients in steps:
        for weight, gradient in zip(weights, gradients, strict=True):
            weight.grad = gradient
        plain.step()
    assert len(steps) == 4
    torch.testing.assert_close(weights, [*learner.policy.parameters()])

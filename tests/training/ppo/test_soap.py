import torch

from training.ppo.soap import Soap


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

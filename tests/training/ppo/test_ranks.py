"""What two real processes learn together."""

import subprocess
import sys

import torch
from folders import ROOT

RANK = """
import sys
import torch
from tiny_runs import tiny_config
from training.ppo.learner import Learner
from training.distributed.process_group import loopback_backend

rank, folder, gradients = int(sys.argv[1]), sys.argv[2], []
config = tiny_config({"ppo": {"minibatch": 10_000, "max_grad_norm": 1000}})  # one step, and no clipping
store = torch.distributed.FileStore(f"{folder}/store", 2)
torch.distributed.init_process_group(loopback_backend(), store=store, rank=rank, world_size=2)
for world_size in (1, 2):
    learner = Learner(config, torch.device("cpu"), rank, world_size)
    weights = [*learner.policy.parameters()]
    learner._optimizer.step = lambda: gradients.append(torch.cat([weight.grad.flatten() for weight in weights]))
    learner.update(0)
torch.save(gradients, f"{folder}/{rank}.pt")
torch.distributed.destroy_process_group()
"""


def test_two_ranks_step_by_the_gradient_of_both_rollouts_together(tmp_path):
    command, helpers = [sys.executable, "-c", RANK], ROOT / "tests" / "helpers"
    ranks = [subprocess.Popen([*command, str(rank), tmp_path], cwd=helpers) for rank in range(2)]
    try:
        assert [rank.wait(timeout=600) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()
    (first_alone, first), (second_alone, second) = (torch.load(tmp_path / f"{rank}.pt") for rank in range(2))
    assert (first_alone - second_alone).norm() > first_alone.norm() / 10
    torch.testing.assert_close(first, (first_alone + second_alone) / 2)
    assert torch.equal(first, second)

"""Choosing a device and a backend, with torch's answers about GPUs made up."""

import types

import pytest
import torch

from schotten_env import SchottenError
from training.distributed.devices import choose_device
from training.distributed.process_group import DistributedContext


@pytest.fixture
def two_gpus(monkeypatch):
    """The second has no kernels."""

    def ones(*shape, device):
        if device.index:
            raise RuntimeError("CUDA error: no kernel image is available\nfor execution")
        return torch.zeros(shape)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch, "ones", ones)


@pytest.mark.usefixtures("two_gpus")
def test_a_gpu_is_tried_before_it_is_taken():
    assert [str(choose_device(*each)) for each in [("auto", 2), ("cuda:0", 1), ("cpu", 0)]] == [
        "cuda:0",
        "cuda:0",
        "cpu",
    ]
    with pytest.warns(UserWarning, match="trains on the CPU: CUDA error: no kernel image"):
        assert choose_device("auto", 1).type == "cpu"
    with pytest.raises(SchottenError, match="cuda:1 cannot be used: CUDA error: no kernel image"):
        choose_device("cuda:1", 0)
    with pytest.raises(SchottenError, match="only 2 here"):
        choose_device("cuda:2", 0)


@pytest.mark.parametrize(
    ("device", "others", "backend"),
    [("cuda:0", ["B"], "nccl"), ("cuda:0", ["A"], None), ("cuda:0", ["B", None], None), ("cpu", ["B"], None)],
)
def test_nccl_needs_every_rank_on_a_gpu_of_its_own(monkeypatch, device, others, backend):
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda _: types.SimpleNamespace(uuid="A"))
    monkeypatch.setattr(torch.distributed, "is_nccl_available", lambda: True)
    monkeypatch.setattr(torch.distributed, "new_group", lambda backend, timeout: backend)
    monkeypatch.setattr(DistributedContext, "all_gather", lambda _, own: [own, *others])
    assert DistributedContext(0, 1 + len(others)).gradient_group(torch.device(device)) == backend

"""Choosing the device that a process trains on."""

import torch

from schotten_env.errors import SchottenError, warn


def choose_device(setting: str, local_rank: int) -> torch.device:
    """The device for a `device` setting. Unless it has a number, the processes of a machine share out its GPUs."""
    if setting == "cpu" or (setting == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    index = int(setting.partition(":")[2] or local_rank % max(count, 1))
    if index >= count:
        found = f"only {count} here, numbered from 0" if count else "no GPU here"
        raise SchottenError(f"The config has 'device: {setting}', but torch finds {found}. Use 'auto' or 'cpu'.")
    device = torch.device("cuda", index)
    if (fault := _fault_of(device)) is None:
        return device
    if setting != "auto":
        raise SchottenError(f"The GPU {device} cannot be used: {fault} Use 'device: cpu'.")
    warn(f"The GPU {device} cannot be used, so the run trains on the CPU: {fault}")
    return torch.device("cpu")


def _fault_of(device: torch.device) -> str | None:
    """Why the GPU cannot compute, if so. Torch also lists one that it has no kernels for, or that is taken."""
    try:
        ones = torch.ones(2, 2, device=device)
        (ones @ ones).sum().item()
    except (RuntimeError, AssertionError) as error:
        return str(error).partition("\n")[0][:200].removesuffix(".") + "."
    return None

"""Training in bfloat16, which recent processors multiply several times faster than float32."""

import torch
from torch import Tensor


def has_fast_bfloat16(device: torch.device) -> bool:
    """Elsewhere it is emulated, and slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.backends.mkldnn.is_available() and torch.cpu._is_avx512_bf16_supported()


def halved(tensor: Tensor, axis: int, multiple: int) -> Tensor:
    """In bfloat16, with zeros added until the axis is a multiple of the given length.

    PyTorch generates and keeps machine code for every shape of bfloat16 product, so there must be few shapes.
    """
    shape = list(tensor.shape)
    shape[axis] += -shape[axis] % multiple
    result = tensor.new_empty(shape, dtype=torch.bfloat16)
    used, padding = result.tensor_split([tensor.shape[axis]], axis)
    used.copy_(tensor)
    padding.zero_()
    return result

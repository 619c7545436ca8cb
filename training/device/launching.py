"""Running kernels and PyTorch code on a GPU without waiting for it. On a CPU the same code runs plainly, for tests."""

import ctypes
import functools
import warnings
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import torch
from torch import Tensor

from schotten_env.compiling import compiled_kernel
from schotten_env.engine.state import STATE
from training.device.ptx import ENTRY, to_ptx

Function = TypeVar("Function", bound=Callable[..., Any])

THREADS_IN_A_BLOCK = 64
_MOST_REGISTERS = 128  # for a thread. Left to take 255, the features let only half as many threads wait for memory
_MAX_REGISTERS_OPTION = 0  # CU_JIT_MAX_REGISTERS


def launch(kernel: Callable[..., None], threads: int, *tensors: Tensor) -> None:
    """Call `kernel(i, *arrays)` for each `i` below `threads`. A uint8 tensor holds a state in each row."""
    device = tensors[0].device
    if device.type != "cuda":
        _as_loop(kernel)(threads, *map(_as_array, tensors))
        return
    function = _loaded(kernel, tuple(_type_of(tensor.dtype, tensor.ndim) for tensor in tensors), device)
    words = [ctypes.c_int64(word) for word in (threads, *(word for tensor in tensors for word in _fields(tensor)))]
    parameters = (ctypes.c_void_p * len(words))(*map(ctypes.addressof, words))
    grid, block = (-(-threads // THREADS_IN_A_BLOCK), 1, 1), (THREADS_IN_A_BLOCK, 1, 1)
    stream = ctypes.c_void_p(torch.cuda.current_stream(device).cuda_stream)
    _call_driver("cuLaunchKernel", function, *grid, *block, 0, stream, parameters, None)


def fused(function: Function, device: torch.device) -> Function:
    """`torch.compile`, which takes about a minute and keeps its work on disk."""
    if device.type != "cuda":
        return function
    warnings.filterwarnings("ignore", "TensorFloat32 tensor cores")  # advice that `precision` stands in for
    options: Any = {"unroll_reductions_threshold": 12}  # a sum over nine stones is far faster written out
    return cast(Function, torch.compile(function, dynamic=False, options=options))


def replayed(function: Callable[[], None], device: torch.device) -> Callable[[], None]:
    """As a CUDA graph, which spares Python hundreds of launches. The function must always use the same tensors."""
    if device.type != "cuda":
        return function
    graph: torch.cuda.CUDAGraph | None = None

    def run() -> None:
        nonlocal graph
        if graph:
            graph.replay()
            return
        function()  # which compiles, as a recording cannot
        with torch.cuda.graph(recording := torch.cuda.CUDAGraph()):
            function()
        graph = recording

    return run


@functools.cache
def _as_loop(kernel: Any) -> Callable[..., None]:
    @compiled_kernel
    def loop(threads: int, *arrays: Any) -> None:
        for thread in range(threads):
            kernel(thread, *arrays)

    return loop


def _as_array(tensor: Tensor) -> Any:
    return tensor.numpy().view(STATE)[:, 0] if tensor.dtype == torch.uint8 else tensor.numpy()


@functools.cache
def _type_of(dtype: torch.dtype, axes: int) -> Any:
    """Of an array with any strides."""
    return numba.typeof(_as_array(torch.zeros([1] * (axes - 1) + [STATE.itemsize], dtype=dtype))).copy(layout="A")


def _fields(tensor: Tensor) -> list[int]:
    """Those of Numba's array: two owners, the count and size of its items, their address, the shape and the strides."""
    shape, strides = [*tensor.shape], [stride * tensor.itemsize for stride in tensor.stride()]
    if tensor.dtype == torch.uint8:
        return [0, 0, len(tensor), STATE.itemsize, tensor.data_ptr(), shape[0], strides[0]]
    return [0, 0, tensor.numel(), tensor.itemsize, tensor.data_ptr(), *shape, *strides]


@functools.cache
def _loaded(kernel: Callable[..., None], arrays: tuple[Any, ...], _device: torch.device) -> ctypes.c_void_p:
    """In the current context, which PyTorch has made for the device."""
    module, function = ctypes.c_void_p(), ctypes.c_void_p()
    option, value = ctypes.c_int(_MAX_REGISTERS_OPTION), ctypes.c_void_p(_MOST_REGISTERS)
    program = to_ptx(kernel, arrays)
    _call_driver("cuModuleLoadDataEx", ctypes.byref(module), program, 1, ctypes.byref(option), ctypes.byref(value))
    _call_driver("cuModuleGetFunction", ctypes.byref(function), module, ENTRY.encode())
    return function


def _call_driver(name: str, *arguments: Any) -> None:
    if code := getattr(_driver(), name)(*arguments):
        _driver().cuGetErrorString(code, ctypes.byref(text := ctypes.c_char_p()))
        kind = torch.OutOfMemoryError if text.value == b"out of memory" else RuntimeError
        raise kind(f"CUDA's {name} failed: {(text.value or b'').decode()}")


@functools.cache
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")

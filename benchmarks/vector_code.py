"""What each piece of hand-written vector code gains, on one core, over the plain loop that could stand in its place.

    python benchmarks/vector_code.py [--seconds 6]

Each contender is a process of its own, with its own machine code. They take turns.
"""

import argparse
import multiprocessing
import os
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from timing import print_table, race, use_one_core

GAMES = 1024


def spread(length: int) -> Callable[..., None]:
    def plain(out: Any, start: int, members: int) -> None:
        for member in range(length):
            out[start + member] = members >> member & 1

    return plain


def find_above(numbers: Any, start: int, length: int, least: int) -> int:
    members = 0
    for member in range(length):
        members |= (numbers[start + member] > least) << member
    return members


def multiply(target: Any, left: Any, right: Any, sizes: Any) -> None:
    rows, inner, columns = sizes
    for row in range(rows):
        sums = target[0][target[1] + row * columns :]
        for index in range(inner):
            number, factors = left[0][left[1] + row * left[2] + index * left[3]], right[0][right[1] + index * columns :]
            for column in range(columns):
                sums[column] += number * factors[column]


def fill(memory: Any, offsets: Any, length: int, value: float) -> None:
    target = memory[offsets[0] :]
    for index in range(length):
        target[index] = value


def add(memory: Any, offsets: Any, length: int, scale: float) -> None:
    target, source = memory[offsets[0] :], memory[offsets[1] :]
    for index in range(length):
        target[index] += scale * source[index]


def raise_to(memory: Any, offsets: Any, length: int, scale: float) -> None:
    target, source = memory[offsets[0] :], memory[offsets[1] :]
    for index in range(length):
        target[index] = max(target[index], source[index])


def keep_if_above(memory: Any, offsets: Any, length: int, least: float) -> None:
    target, condition = memory[offsets[0] :], memory[offsets[1] :]
    for index in range(length):
        target[index] *= condition[index] > least


ENGINE, TAPE = "schotten_env.engine.simd", "training.networks.tape.simd"
SPREADS = {"spread_cards": spread(64), "spread_stones": spread(9)}
ROWS = {"fill": fill, "add": add, "raise_to": raise_to, "keep_if_above": keep_if_above}
# For each piece: the work that it speeds up, its module, and the plain loops.
PIECES = {
    "Writing a set as bytes": ("`BatchEnv`", ENGINE, SPREADS),
    "Reading numbers as a set": ("Checking observations", ENGINE, {"find_above": find_above}),
    "Matrix products": ("The network", TAPE, {"multiply": multiply}),
    "Sums, maxima and ReLU": ("The network", TAPE, ROWS),
}

_runners: dict[str, Callable[[], int]] = {}


def set_up(cache: str, piece: str | None) -> None:
    os.environ["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(dir=cache)
    if piece:
        import importlib

        from schotten_env.compiling import kernel

        _, module, loops = PIECES[piece]
        vars(importlib.import_module(module)).update({name: kernel(loop) for name, loop in loops.items()})


def make_runner(work: str) -> Callable[[], int]:
    import torch
    from environments import batch_runner, positions

    import training
    from schotten_env.bots.base import real_positions
    from training.networks.tape import run_policy

    if work == "`BatchEnv`":
        return batch_runner(GAMES)
    policy, obs = training.load_policy("champion-v1").as_private(), positions(GAMES)
    if work == "Checking observations":
        return lambda: len(real_positions(*obs.values())[0])
    inputs = policy.encode(*obs.values())
    return torch.no_grad()(lambda: len(run_policy(policy, inputs).value))


def run(work: str) -> int:
    if work not in _runners:
        _runners[work] = make_runner(work)
    return _runners[work]()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=6, help="how long each comparison is timed")
    seconds, rows, spawn = parser.parse_args().seconds, [], multiprocessing.get_context("spawn")
    print(use_one_core(), end="\n\n")
    with tempfile.TemporaryDirectory() as cache, ProcessPoolExecutor(1, spawn, set_up, (cache, None)) as ours:
        for piece, (work, _, _) in PIECES.items():
            with ProcessPoolExecutor(1, spawn, set_up, (cache, piece)) as plain:
                contenders = {"ours": ours, "plain": plain}
                turns = {name: lambda p=p, work=work: p.submit(run, work).result() for name, p in contenders.items()}
                speeds = race(turns, seconds)
            rows.append([piece, work, f"{speeds['ours'] / speeds['plain']:.2f}x"])
    print_table(["Vector code", "Speeds up", "By"], rows)


if __name__ == "__main__":
    main()

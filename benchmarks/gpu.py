"""The trainer's speed on a CUDA GPU, against the same number of processes on the same machine's CPU.

    python benchmarks/gpu.py [--configs quick champion] [--workers 1 4] [--seconds 6]

Each process needs a core of its own, since games and features stay on the CPU. The last column trains the same network
with `backend: device`, in one process and with champion-v3's numbers of games and steps. It compiles first.
"""

import argparse
import contextlib
import itertools
import statistics
import tempfile

from timing import print_table, use_one_thread

SETTINGS = (("cpu", "float32"), ("cuda", "float32"), ("cuda", "bfloat16"))
ON_DEVICE = {"backend": "device", "device": "cuda", "precision": "bfloat16", "workers": 1}
ON_DEVICE |= {"ppo.games": 32768, "ppo.rollout_steps": 20, "ppo.minibatch": 8192}
LEAST_UPDATES = 3  # that are timed, after the first, which loads code


class Enough(Exception):
    pass


def steps_per_second(config: str, seconds: float, **overrides: object) -> float:
    """The median over the first updates of a run."""
    import training

    rows: list[dict[str, float]] = []

    def note(row: dict[str, float]) -> None:
        rows.append(row)
        if len(rows) > LEAST_UPDATES and row["elapsed_seconds"] - rows[0]["elapsed_seconds"] > seconds:
            raise Enough

    endless = dict.fromkeys(["total_steps", "evaluation.every", "checkpoints.every"], 10**9) | {"max_seconds": None}
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(Enough):
        training.train(config, folder, endless | overrides, callback=note, progress=False)
    return statistics.median(row["steps_per_second"] for row in rows[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--configs", nargs="+", default=["quick", "champion", "mlp"], help="names or files")
    parser.add_argument("--workers", nargs="+", type=int, default=[1], help="numbers of processes")
    parser.add_argument("--seconds", type=float, default=4, help="how long each is timed")
    arguments = parser.parse_args()
    use_one_thread()
    import torch

    from training.config.loading import load_config
    from training.malloc import keep_freed_memory

    if not torch.cuda.is_available():
        parser.error("torch finds no GPU here")
    keep_freed_memory()  # as the `schotten` program does
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}", end="\n\n")
    rows = []
    for config, workers in itertools.product(arguments.configs, arguments.workers):
        cpu, *gpu = (
            steps_per_second(config, arguments.seconds, workers=workers, device=device, precision=precision)
            for device, precision in SETTINGS
        )
        if not load_config(config).network.custom:
            gpu.append(steps_per_second(config, arguments.seconds, **ON_DEVICE))
        cells = [f"{each:,.0f} ({each / cpu:.1f}x)" for each in gpu]
        rows.append([f"`{config}`", str(workers), f"{cpu:,.0f}", *[*cells, "-"][:3]])
    print_table(["Config", "Processes", "Steps a second, CPU", "GPU", "GPU in bfloat16", "`backend: device`"], rows)


if __name__ == "__main__":
    main()

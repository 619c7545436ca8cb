"""Train `equilibrium` and plain PPO on two starts with three seeds each, for docs/method.md.

    python benchmarks/equilibrium.py [--out runs/equilibria] [--plot docs/images/equilibrium.png]

It takes half an hour on two cores. If it is stopped, the same command goes on where it was.
"""

import argparse
from pathlib import Path
from statistics import median

import numpy as np
from matplotlib.figure import Figure
from timing import print_table

import training
from training.evaluation.plotting import BLUE, BROWN, INK, style_curve
from training.runs.metrics import curve, read_history

SEEDS = (0, 1, 2)
STARTS = ("medium", "small")
LEARNERS = {"equilibrium": ("equilibrium", BLUE), "plain PPO": ("quick", BROWN)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/equilibria"))
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    shipped = training.load_config("equilibrium")
    alike = {"total_steps": shipped.total_steps, "evaluation.every": shipped.evaluation.every}
    figure, rows = Figure(figsize=(9, 3.4), dpi=110, layout="constrained"), []
    for start, axes in zip(STARTS, figure.subplots(1, len(STARTS), sharey=True), strict=True):
        for name, (config, colour) in LEARNERS.items():
            finals, seconds = [], []
            for seed in SEEDS:
                folder = options.out / f"{config}-{start}-{seed}"
                training.train(config, folder, alike | {"start": start, "seed": seed}, auto_resume=True)
                steps, values, elapsed = np.transpose(curve(read_history(folder).rows, "nash_conv", "elapsed_seconds"))
                axes.semilogy(steps, values, color=colour, linewidth=1.4, label=None if seed else name)
                finals.append(values[-1])
                seconds.append(elapsed[-1])
            rows.append([start, name, *(f"{value:.4f}" for value in sorted(finals)), f"{median(seconds):.0f}"])
        axes.yaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
        axes.set_xlabel("steps", color=INK)
        style_curve(axes, f"NashConv on {start}")
    axes.legend(frameon=False, labelcolor=INK)
    print_table(["Start", "Learner", "Best", "Median", "Worst", "Seconds"], rows)
    if options.plot:
        figure.savefig(options.plot)


if __name__ == "__main__":
    main()

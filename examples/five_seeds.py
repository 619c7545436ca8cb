"""One seed can mislead. Train a config on five, and plot the mean learning curve with its spread.

python examples/five_seeds.py quick --out runs/five-seeds
"""

import argparse
import json
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

import training

SEEDS = range(5)


def read_curve(run_dir: Path) -> np.ndarray:
    """A run's evaluations, as rows of (step, score)."""
    rows = map(json.loads, (run_dir / "metrics.jsonl").read_text(encoding="utf-8").splitlines())
    return np.array([(row["step"], row["eval_score"]) for row in rows if "eval_score" in row])


def aligned(curves: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Common steps, and every run's score at each. Runs with a time budget end at different steps."""
    steps = min(curves, key=lambda curve: curve[-1, 0])[:, 0]
    return steps, np.array([np.interp(steps, *curve.T) for curve in curves])


def draw(steps: np.ndarray, scores: np.ndarray, title: str) -> Figure:
    mean, spread = scores.mean(axis=0), scores.std(axis=0, ddof=1)
    figure = Figure(figsize=(7, 4.2), dpi=120, layout="constrained")
    axes = figure.subplots()
    axes.plot(steps, scores.T, ".-", color="0.6", linewidth=0.7, markersize=3)[0].set_label("each seed")
    axes.plot(steps, mean, "o-", markersize=4, label=f"mean of {len(scores)} seeds")
    low, high = np.clip([mean - spread, mean + spread], 0, 1)
    axes.fill_between(steps, low, high, alpha=0.25, label="one standard deviation")
    axes.set(xlabel="Training steps", ylabel="Evaluation score")
    axes.set_title(title, parse_math=False)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.legend()
    return figure


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", nargs="?", default="quick", help="a YAML file or a shipped name")
    parser.add_argument("--out", type=Path, default=Path("runs/five-seeds"))
    options = parser.parse_args(arguments)
    runs = [
        training.train(options.config, out=options.out / f"seed-{seed}", overrides={"seed": seed}) for seed in SEEDS
    ]
    steps, scores = aligned([read_curve(Path(run)) for run in runs])
    picture = options.out / "mean-curve.png"
    draw(steps, scores, options.config).savefig(picture)
    final = scores[:, -1]
    print(f"Final score {final.mean():.1%}, standard deviation {final.std(ddof=1):.1%}. The plot is {picture}.")


if __name__ == "__main__":  # training may start processes, and each imports this file
    main()

"""One seed can mislead. Train a config on five, and compare them.

    python examples/five_seeds.py quick --out runs/five-seeds

If it is stopped, the same command goes on where it was.
"""

import argparse
from pathlib import Path

import training


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", nargs="?", default="quick", help="a YAML file or a shipped name")
    parser.add_argument("--out", type=Path, default=Path("runs/five-seeds"))
    options = parser.parse_args(arguments)
    runs = [
        training.train(options.config, options.out / f"seed-{seed}", {"seed": seed}, auto_resume=True)
        for seed in range(5)
    ]
    picture = options.out / "mean-curve.png"
    [group] = training.compare(runs, plot=picture)["groups"]
    low, high = group["ci95"]
    print(f"Final score {group['score']:.1%} (95% interval over seeds {low:.1%} to {high:.1%}). The plot is {picture}.")


if __name__ == "__main__":
    main()

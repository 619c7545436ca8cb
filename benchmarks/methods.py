"""Run one of the single-file methods in examples/ with three seeds, and draw its curves for docs/method.md.

python benchmarks/methods.py expert_iteration --plot docs/images/expert-iteration.png    # half an hour
python benchmarks/methods.py recurrent --plot docs/images/recurrent.png                  # a quarter of an hour
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from training.evaluation.plotting import BLUE, INK, style_axes

SEEDS = (0, 1, 2)
METHODS = {  # the title, the scale, and the points of a curve
    "expert_iteration": ("Expert iteration: % against heuristic", "linear", 10),
    "recurrent": ("Recurrent R-NaD: NashConv on medium", "log", 6),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("method", choices=METHODS)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    (title, scale, reports), figure = METHODS[options.method], Figure(figsize=(4.6, 3.2), dpi=110, layout="constrained")
    axes, script = figure.subplots(), Path(__file__).parents[1] / "examples" / f"{options.method}.py"
    for seed in SEEDS:
        with tempfile.TemporaryDirectory() as folder:
            arguments = f"--seed={seed}", f"--reports={reports}", f"--out={folder}/agent.safetensors"
            printed = subprocess.run(
                [sys.executable, script, *arguments], stdout=subprocess.PIPE, text=True, check=True
            )
        seconds, values = np.array(re.findall(r"(\d+) s: \D*([\d.]+)", printed.stdout), float).T
        axes.plot(seconds / 60, values, color=BLUE, linewidth=1.4, marker=".")
        print(f"Seed {seed}, after {printed.stdout.splitlines()[-1]}", flush=True)
    axes.set(xlim=(0, None), yscale=scale)
    axes.set_xlabel("minutes on one core", color=INK)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    style_axes(axes, title)
    if options.plot:
        figure.savefig(options.plot)


if __name__ == "__main__":
    main()

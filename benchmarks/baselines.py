"""Run the library examples with three seeds each, and print the table of docs/libraries.md.

    python benchmarks/baselines.py [--results runs/baselines.json] [--plot docs/images/baselines.png]

Seed 0 is timed, alone on one core. The other seeds only give scores, so they run side by side. It takes over an hour.
Finished runs are kept in the results file, so it can be stopped and started again.
"""

import argparse
import json
import re
import subprocess
import sys
from multiprocessing.pool import ThreadPool
from pathlib import Path
from statistics import median

from matplotlib.figure import Figure
from timing import print_table, use_one_core, use_one_thread

EXAMPLES = Path(__file__).parents[1] / "examples"
SEEDS = (0, 1, 2)  # the first is timed
LEARNERS = {
    "TorchRL PPO": "torchrl_ppo.py",
    "Tianshou DQN": "tianshou_dqn.py",
    "Single-file PPO": "cleanrl_ppo.py",
    "Single-file PPO, self-play": "cleanrl_ppo.py --self-play",
    "MaskablePPO": "sb3_maskable_ppo.py",
    "MaskablePPO, SB3's defaults": "sb3_maskable_ppo.py --defaults",
    "MaskablePPO, tactic game": "sb3_maskable_ppo.py --tactics --steps 400000",
    "Stock MLP, two feature columns": "sb3_stock_mlp.py",
    "Stock MLP, whole feature view": "sb3_stock_mlp.py --all-columns",
    "Stock MLP, card view": "sb3_stock_mlp.py --view cards",
}
REPORT = re.compile(
    r"Trained for (?P<steps>[\d,]+) steps in (?P<seconds>\d+) s.\n"
    r"Against .*: (?P<score>[\d.]+)% \(95% interval (?P<low>[\d.]+)% to (?P<high>[\d.]+)%\)"
)

Run = dict[str, float]


def train(command: str) -> Run:
    script, *arguments = command.split()
    output = subprocess.check_output([sys.executable, EXAMPLES / script, *arguments], text=True)
    [report] = REPORT.finditer(output)
    return {name: float(number.replace(",", "")) for name, number in report.groupdict().items()}


def train_missing(results: dict[str, Run], file: Path, seeds: tuple[int, ...]) -> None:
    """Add the runs of these seeds to the results and their file, with as many at once as there are seeds."""
    commands = [f"{example} --seed {seed}" for example in LEARNERS.values() for seed in seeds]
    missing = [command for command in commands if command not in results]
    with ThreadPool(len(seeds)) as pool:
        for command, run in pool.imap_unordered(lambda command: (command, train(command)), missing):
            results[command] = run
            file.write_text(json.dumps(results, indent=1), "utf-8")
            print(command, run, file=sys.stderr)


def table_row(name: str, seeds: list[Run]) -> list[str]:
    worst, middle, best = sorted(seeds, key=lambda run: run["score"])
    scores = ["{score}% ({low} to {high})".format_map(middle), f"{worst['score']}%, {best['score']}%"]
    return [name, f"`{LEARNERS[name]}`", *scores, f"{middle['steps']:,.0f}", f"{seeds[0]['seconds']:.0f}"]


def picture(runs: dict[str, list[Run]]) -> Figure:
    figure = Figure(figsize=(10, 4.4), dpi=110, layout="constrained")
    scores, times = figure.subplots(1, 2, sharey=True, width_ratios=[3, 1])
    for row, seeds in enumerate(runs.values()):
        for offset, run in zip((-0.22, 0, 0.22), seeds, strict=True):
            scores.plot([run["low"], run["high"]], [row + offset] * 2, color="#1f6f8b", linewidth=1)
            scores.plot(run["score"], row + offset, "o", color="#1f6f8b", markersize=4, clip_on=False)
    bars = times.barh(list(runs), [seeds[0]["seconds"] for seeds in runs.values()], 0.5, color="#b5651d")
    times.bar_label(bars, padding=3)
    scores.axvline(50, color="0.4", linewidth=0.8, linestyle="--")
    scores.set(xlim=(0, 100), xlabel="Score against heuristic, %: each seed, with its 95% interval")
    scores.invert_yaxis()
    scores.grid(axis="y", alpha=0.25)
    times.set(xlabel="Seconds of training, one core", xticks=[])
    figure.align_xlabels()
    for axes in (scores, times):
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--results", type=Path, default=Path("runs/baselines.json"))
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    arguments.results.parent.mkdir(parents=True, exist_ok=True)
    results = json.loads(arguments.results.read_bytes()) if arguments.results.exists() else {}
    use_one_thread()
    train_missing(results, arguments.results, SEEDS[1:])
    print(use_one_core(), end="\n\n")
    train_missing(results, arguments.results, SEEDS[:1])
    runs = {name: [results[f"{example} --seed {seed}"] for seed in SEEDS] for name, example in LEARNERS.items()}
    runs = dict(sorted(runs.items(), key=lambda item: -median(run["score"] for run in item[1])))
    header = ["Learner", "Example", "Median score", "Other seeds", "Steps", "Seconds"]
    print_table(header, [table_row(*item) for item in runs.items()])
    if arguments.plot:
        picture(runs).savefig(arguments.plot)


if __name__ == "__main__":
    main()

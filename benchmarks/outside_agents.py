"""How fast agents play through a pipe and through text, and how fast games become a dataset.

    python benchmarks/outside_agents.py

It takes about two minutes, and needs the `resource` module, which Windows lacks.
"""

import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from timing import print_table

import schotten_env
import training

GAMES, DATASET_GAMES, ANSWER_SECONDS = 200, 20_000, 0.05
HEURISTIC = """
import json, sys, schotten_env
bot = schotten_env.make_bot("heuristic")
for line in sys.stdin:
    game = schotten_env.Game.from_dict(json.loads(line)["position"])
    print(schotten_env.move_text(bot.act(game.observe(0))), flush=True)
"""
DATASET = """
import resource, sys, training
training.write_dataset(*sys.argv[1:], progress=False)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 976.6))
"""


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def match_row(name: str, agent: object, record: Path) -> list[str]:
    seconds = timed(lambda: training.evaluate({"it": agent}, "random", GAMES, record=record, progress=False))
    moves = 0
    for game in schotten_env.read_records(record):
        moves += len(game.moves[game.players.index("it") :: 2])
    return [name, f"{seconds:.1f}", f"{moves / seconds:,.0f}"]


def slowly(prompt: str) -> str:
    time.sleep(ANSWER_SECONDS)
    return f"Let me think.\nMove: {prompt.split('Legal moves: ')[1].split()[0].rstrip(',')}."


def dataset_row(folder: Path, games: int, view: str) -> list[str]:
    records, out, printed = folder / f"{games}.jsonl", folder / "games.npz", []
    if not records.exists():
        training.evaluate("heuristic", "noisy:0.1:heuristic", games, record=records, progress=False)
    command = [sys.executable, "-c", DATASET, str(records), str(out), view]
    seconds = timed(lambda: printed.append(subprocess.run(command, check=True, capture_output=True).stdout))
    sizes = (records.stat().st_size / 1e6, out.stat().st_size / 1e6, float(printed[0]))
    return [view, f"{games:,}", f"{seconds:.0f}", *(f"{size:,.0f}" for size in sizes)]


def main() -> None:
    agents = {
        "`heuristic`": "heuristic",
        "`heuristic` behind `exec:`": "exec:" + shlex.join([sys.executable, "-c", HEURISTIC]),
        "A `TextAgent` at 50 ms an answer": schotten_env.TextAgent(slowly),
    }
    training.evaluate("heuristic", "random", 2)  # which loads the compiled code
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = [match_row(title, agent, folder / str(number)) for number, (title, agent) in enumerate(agents.items())]
        print_table([f"{GAMES} games against `random`", "Seconds", "Moves a second"], rows)
        sizes = (DATASET_GAMES // 10, DATASET_GAMES)
        rows = [dataset_row(folder, games, view) for view in ("cards", "features") for games in sizes]
        print_table(["View", "Games", "Seconds", "Records, MB", "Dataset, MB", "Peak memory, MB"], rows)


if __name__ == "__main__":
    main()

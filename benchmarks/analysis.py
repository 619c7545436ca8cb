"""What an analysis costs, and whether it can be believed. Prints the tables of docs/analysis.md.

    python benchmarks/analysis.py [time] [calibration] [order] [search] [--agent champion] [--games N]

Together they take over an hour on one core.
"""

import argparse
import math
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from timing import print_table, use_one_thread

SAMPLED_DECISIONS = 10  # of each game, for calibration


def games_of(agent: str, opponent: str, games: int, **rules: Any) -> list[Any]:
    from schotten_env.records import read_records
    from training import evaluate

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "games.jsonl")
        evaluate({"judged": agent}, {"rival": opponent}, games, seed=2026, record=path, workers=1, **rules)
        return list(read_records(path))


def cpu_seconds(work: Callable[..., object], *arguments: Any) -> float:
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def measure_time(judge: str, games: int = 10) -> None:
    """Beside the search agent's move in the same positions."""
    from training import analyse, load_agent

    rows = []
    for name, rules in (("Base game", {}), ("Tactic game", {"tactics": True})):
        records = games_of(judge, "heuristic", games, **rules)
        positions = [record.game(made) for record in records for made in range(0, len(record.moves), 5)]
        search = load_agent(f"search:{judge}", **rules)
        analyse(records[0], judge), analyse(positions[0], judge), search.act(positions[0].observe(0))  # compiles
        peer = statistics.mean(cpu_seconds(search.act, game.observe(game.to_move)) for game in positions)
        for what, subjects in (("a position", positions), ("a whole game", records)):
            seconds = [cpu_seconds(analyse, subject, judge) for subject in subjects]
            mean = statistics.mean(seconds)
            rows.append([f"{name}, {what}", f"{mean:.2f}", f"{max(seconds):.2f}", f"{mean / peer:.1f}"])
    print_table(["Work", "Mean CPU seconds", "Longest", "In moves of the search agent"], rows)


def measure_calibration(judge: str, games: int = 2000) -> None:
    """The chance that a review states before some decisions of each self-play game, against the results."""
    import dataclasses

    from schotten_env.records import Record
    from training import analyse, load_agent

    agent, dice, tenths = load_agent(judge), random.Random(0), [[] for _ in range(10)]
    for record in games_of(judge, judge, 2 * games)[::2]:  # the other half are the same games with the seats changed
        winner = record.game().winner
        for made in dice.sample(range(len(record.moves)), SAMPLED_DECISIONS):
            start = Record.starting_at(record.game(made), record.players)
            (decision,) = analyse(dataclasses.replace(start, moves=[record.moves[made]]), agent)["decisions"]
            result = 0.5 if winner is None else float(winner == decision["player"])
            tenths[min(int(10 * decision["chance"]), 9)].append((record.seed, decision["chance"], result))
    rows = []
    for tenth, found in enumerate(tenths):
        deals, stated, results = zip(*found, strict=True)
        surprises = dict.fromkeys(deals, 0.0)  # a game's decisions share its result, so games are the sample
        won = statistics.mean(results)
        for deal, result in zip(deals, results, strict=True):
            surprises[deal] += result - won
        reach = 1.96 * math.hypot(*surprises.values()) / len(found)
        figures = f"{len(found):,}", f"{statistics.mean(stated):.1%}", f"{won:.1%} +- {100 * reach:.1f}"
        rows.append([f"{10 * tenth}% to {10 * tenth + 10}%", *figures])
    print_table(["Range", "Decisions", "Mean stated chance", "Won (95% interval)"], rows)


def measure_order(judge: str, games: int = 40) -> None:
    print_losses(["random", "noisy:0.2:heuristic", "heuristic", judge], "heuristic", judge, games)


def measure_search(judge: str, games: int = 40) -> None:
    print_losses([f"search:{judge}"], judge, judge, games)


def print_losses(agents: list[str], opponent: str, judge: str, games: int) -> None:
    from training import analyse

    rows = []
    for agent in agents:
        players = analyse(games_of(agent, opponent, games), judge, workers=1)["players"]
        (player,) = (each for each in players if each["name"] == "judged")
        low, high = (f"{100 * bound:.2f}" for bound in player["ci95"])
        shares = (f"{count / player['decisions']:.1%}" for count in player["marks"].values())
        loss = f"{100 * player['mean_loss']:.2f} ({low} to {high})"
        rows.append([f"`{agent}`", f"{player['decisions']:,}", loss, *shares])
    print_table(["Agent", "Moves", "Mean loss (95% interval)", "Inaccuracies", "Mistakes", "Blunders"], rows)


PARTS: dict[str, Callable[..., None]] = {
    "time": measure_time,
    "calibration": measure_calibration,
    "order": measure_order,
    "search": measure_search,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", choices=[[], *PARTS], metavar="PART")
    parser.add_argument("--agent", default="champion", help="the judge")
    parser.add_argument("--games", type=int, help="in place of each part's own number")
    options = parser.parse_args()
    use_one_thread()
    for part in options.parts or PARTS:
        PARTS[part](options.agent, *filter(None, [options.games]))

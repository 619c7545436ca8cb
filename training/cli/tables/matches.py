"""The tables of `eval`, `tournament`, `compare` and `exploit`."""

import collections
import itertools
import math
from collections.abc import Sequence
from typing import Any

from schotten_env.rules import Rules
from training.cli.tables.printing import describe_rules, print_line, print_table
from training.evaluation.matches import Result
from training.evaluation.ratings import Standings, ranking, short_names
from training.evaluation.seeds import LEAST_SEEDS
from training.studies.results import Comparison, metric_of

CROSS_TABLE_COLUMNS = 10  # as many as fit in 80 characters

_ENDING_WORDS = {
    "adjacent": "3 adjacent",
    "five": "5 stones",
    "stalemate": "stalemate",
    "points": "points",
    "forfeit": "forfeit",
}


def print_results(results: Sequence[Result], rules: Rules, seed: int) -> None:
    """What `schotten eval` shows."""
    print_line(f"{results[0]['agent']}: {results[0]['games']:,} games a match, {describe_rules(rules)}, seed {seed}")
    headers = ["Opponent", "Score", "95% interval", "Won-drawn-lost", "As first", "As second"]
    print_table(headers, map(_score_row, results))
    endings = [name for name in results[0]["wins_by"] if name != "stalemate" or _any_stalemate(results)]
    headers = ["Opponent", *(f"Won/lost by\n{_ENDING_WORDS[name]}" for name in endings)]
    headers.append("CPU ms a move\nagent/opponent")
    print_table(headers, (_detail_row(result, endings) for result in results))
    _print_illegal_moves(results)


def print_standings(standings: Standings, seed: int) -> None:
    """What `schotten tournament` shows."""
    order, names = ranking(standings), short_names(standings)
    rules = describe_rules(Rules(**standings["rules"]))
    print_line(f"{len(order)} agents, {standings['results'][0]['games']:,} games a match, {rules}, seed {seed}")
    rows, unshown = [], dict(standings["nash"])
    for place, index in enumerate(order, 1):
        rating = standings["ratings"][index]
        low, high = map(round, rating["ci95"])
        elo = f"{round(rating['elo']):+}"
        shares = map(_percent, (rating["score"], unshown.pop(rating["agent"], 0)))
        rows.append((f"{place:>2} {names[index]}", elo, f"{low:+} to {high:+}", *shares))
    print_table(("Agent", "Elo", "95% interval", "Score", "Nash"), rows)
    if not standings["bounded"]:
        print_line("\nSome agents took every point from all the rest. That gap may be far larger than shown.")
    print_line("\nScore of row against column:")
    table = standings["cross_table"]
    for start in range(0, len(order), CROSS_TABLE_COLUMNS):
        columns = order[start : start + CROSS_TABLE_COLUMNS]
        cells = [(str(place), *(_cell(table[row][column]) for column in columns)) for place, row in enumerate(order, 1)]
        print_table(("%", *(str(start + 1 + offset) for offset in range(len(columns)))), cells)
    _print_illegal_moves(standings["results"])


def _print_illegal_moves(results: Sequence[Result]) -> None:
    totals = collections.defaultdict[str, collections.Counter[str]](collections.Counter)
    for result, side in itertools.product(results, ("agent", "opponent")):
        totals[result["agent"] if side == "agent" else result["opponent"]].update(
            moves=result["moves_by"][side], retries=result["retries_by"][side], illegal=result["illegal_moves_by"][side]
        )
    faulty = {name: counts for name, counts in totals.items() if counts["retries"] or counts["illegal"]}
    if rows := [(name, *(f"{count:,}" for count in counts.values())) for name, counts in faulty.items()]:
        print_table(("Agent", "Moves", "Asked again", "Illegal or late"), rows)


def print_comparison(comparison: Comparison, seed: int) -> None:
    """What `schotten compare` shows."""
    groups, rules = comparison["groups"], describe_rules(Rules(**comparison["rules"]))
    if by_nash_conv := comparison["metric"] == "nash_conv":
        print_line(f"Exact NashConv of each run's probabilities, where less is better: {rules}")
    else:
        print_line(f"Against {comparison['opponent']}: {comparison['games']:,} fresh games a run, {rules}, seed {seed}")
    span, rows = _nash_conv_span if by_nash_conv else _span, []
    for number, group in enumerate(groups, 1):
        mean, interval, seeds = metric_of(group)
        spread = [span(interval), span([min(seeds), max(seeds)])] if len(seeds) > 1 else ["-", "-"]
        shown = f"{mean:.4f}" if by_nash_conv else _percent(mean)
        rows.append((f"{number} {group['name']}", str(len(seeds)), shown, *spread))
    title, extremes = ("NashConv", "Best to worst") if by_nash_conv else ("Score", "Worst to best")
    print_table(("Group", "Seeds", title, "95% interval", extremes), rows)
    print_line("")
    for pair in (pair for pair in comparison["differences"] if pair["verdict"] != "too few seeds"):
        gap = pair["difference"]
        ahead, behind = (index + 1 for index in pair["groups"][:: 1 if (gap >= 0) != by_nash_conv else -1])
        bounds = sorted(math.copysign(1, gap) * bound for bound in pair["ci95"])
        lead = f"{abs(gap):.4f}" if by_nash_conv else f"{100 * abs(gap):.1f} points"
        verdict = "That could be noise." if pair["verdict"] == "noise" else "That is more than noise."
        print_line(f"{ahead} leads {behind} by {lead} ({span(bounds)}). {verdict}")
    if few := [str(number) for number, group in enumerate(groups, 1) if len(group["runs"]) < LEAST_SEEDS]:
        print_line(
            f"Too few seeds to tell for group{'s' * (len(few) > 1)} {', '.join(few)}: each needs {LEAST_SEEDS} or more."
        )


def print_exploit(found: dict[str, Any]) -> None:
    """What `schotten exploit` shows."""
    print_line(f"Trials against {found['agent']}, {describe_rules(Rules(**found['rules']))}, seed {found['seed']}")
    rows = [
        (name, _percent(each["score"]), _span(each["ci95"]), f"{each['games']:,}")
        for name, each in found["tried"].items()
    ]
    print_table(("Attacker", "Score", "95% interval", "Games"), rows)
    if (model := found["tried"].get("search", {}).get("model", found["agent"])) != found["agent"]:
        print_line(f"\nThe agent is slow or remembers, so {model} stood in for it as the search's model.")
    low, high = map(_percent, found["ci95"])
    print_line(
        f"\nOn fresh deals the best of them, {found['method']}, scores {_percent(found['score'])} "
        f"(95% interval {low} to {high}, {found['games']:,} games)."
    )
    if found["exploited"]:
        print_line(f"The agent can be exploited: {low} is a lower bound on the score of a best response.")
    else:
        print_line("Result: no exploit found. That does not show that there is none.")


def _span(bounds: Sequence[float]) -> str:
    return " to ".join(f"{100 * bound:.1f}" for bound in bounds)


def _nash_conv_span(bounds: Sequence[float]) -> str:
    return " to ".join(f"{bound:.4f}" for bound in bounds)


def _score_row(result: Result) -> tuple[str, ...]:
    counts = f"{result['wins']}-{result['draws']}-{result['losses']}"
    seats = map(_percent, result["score_by_seat"].values())
    return result["opponent"], _percent(result["score"]), _span(result["ci95"]), counts, *seats


def _detail_row(result: Result, endings: list[str]) -> tuple[str, ...]:
    counts = (f"{result['wins_by'][name]}/{result['losses_by'][name]}" for name in endings)
    times = "/".join(f"{ms:.{3 if ms < 1 else 1}f}" for ms in result["cpu_ms_per_move"].values())
    return result["opponent"], *counts, times


def _any_stalemate(results: Sequence[Result]) -> bool:
    return any(result["wins_by"]["stalemate"] or result["losses_by"]["stalemate"] for result in results)


def _percent(score: float) -> str:
    return f"{100 * score:.1f}%"


def _cell(score: float | None) -> str:
    return "-" if score is None else f"{100 * score:.1f}"

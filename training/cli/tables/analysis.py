"""An analysis as `schotten analyse` prints it."""

from collections.abc import Sequence
from typing import Any

from training.analysis.results import MARKS, PHASES, Advice, Decision, Player, Review, Summary, Tally
from training.cli.tables.printing import print_line, print_table
from training.play.terminal.verdicts import chance_text

_MARK_HEADERS = ("Inaccuracies", "Mistakes", "Blunders")
_DECISION_HEADERS = ("Played", "Best", "Chance", "Loss", "Mark")
_ROUNDS_ALONE = """
This judge was not trained on series, so its chances are for each round alone.
Only the exact results of the last round are for the whole game."""
_LISTED_MOVES, _LISTED_WORST = 10, 5
_LEAST_LISTED_LOSS = 0.0005  # less would be shown as 0.0


def print_analysis(found: Any) -> None:
    (_print_advice if "moves" in found else _print_review if "decisions" in found else _print_summary)(found)
    if not found.get("exact"):
        print_line(f"\nFigures are the opinion of {found['agent']}, unless exact.")


def _print_advice(advice: Advice) -> None:
    exact, stake = advice["exact"], advice["horizon"]
    chance = chance_text(advice["chance"], exact)
    verdict = f"Exact: best play {chance} the {stake}." if exact else f"Chance to win the {stake}: {chance}."
    print_line(f"Player {advice['player']} to move. {verdict}")
    rows = [
        [each["move"], chance_text(each["chance"], exact), _gap(advice["chance"] - each["chance"], each["error"])]
        for each in advice["moves"][:_LISTED_MOVES]
    ]
    headers = ["Move", "Result"] if exact else ["Move", "Chance", "Points behind"]
    print_table(headers, (row[: len(headers)] for row in rows))
    if len(advice["moves"]) > _LISTED_MOVES:
        print_line(f"and {len(advice['moves']) - _LISTED_MOVES} more, none better")
    stones, basis = advice["stones"], "in one line of best play" if exact else "roughly"
    print_line(f"\nWho holds each stone when the round ends, {basis}:")
    mine, theirs = [f"{each['mine']:.0%}" for each in stones], [f"{each['theirs']:.0%}" for each in stones]
    headers = ["Stone", *(str(each["stone"]) for each in stones)]
    print_table(headers, [(f"Player {advice['player']}", *mine), (f"Player {1 - advice['player']}", *theirs)])


def _print_review(review: Review) -> None:
    names = [player["name"] for player in review["players"]]
    result = "A draw" if review["winner"] is None else f"Player {review['winner']} won"
    print_line(f"Player 0: {names[0]}. Player 1: {names[1]}. {result if review['finished'] else 'Unfinished'}.")
    rows = ((str(each["number"]), str(each["player"]), *_decision_cells(each)) for each in review["decisions"])
    print_table(("Move", "Player", *_DECISION_HEADERS), rows)
    rows = (
        (f"{number}: {player['name']}", _loss(player), *map(str, player["marks"].values()))
        for number, player in enumerate(review["players"])
    )
    print_table(("Player", "Mean loss", *_MARK_HEADERS), rows)
    _print_illegal_answers(review["players"])
    if any(each["horizon"] == "round" for each in review["decisions"]):
        print_line(_ROUNDS_ALONE)
    _print_key()


def _print_summary(summary: Summary) -> None:
    print_line(f"{summary['games']:,} game{'s' * (summary['games'] > 1)}. Mean loss a move, in all and by phase:")
    rows = []
    for player in summary["players"]:
        interval = " to ".join(f"{100 * bound:.2f}" for bound in player["ci95"]) if player["ci95"] else "-"
        rows.append((player["name"], _loss(player), interval, *map(_loss, player["phases"].values())))
    print_table(("Player", "All", "95% interval", *map(str.capitalize, PHASES)), rows)
    counts = [(each["name"], each["games"], each["decisions"], *each["marks"].values()) for each in summary["players"]]
    print_table(("Player", "Games", "Moves", *_MARK_HEADERS), ([str(cell) for cell in row] for row in counts))
    _print_illegal_answers(summary["players"])
    for player in summary["players"]:
        if worst := player["worst"][:_LISTED_WORST]:
            print_line(f"\nThe worst decisions of {player['name']}:")
            cells = ((str(each["game"]), str(each["number"]), *_decision_cells(each)) for each in worst)
            print_table(("Game", "Move", *_DECISION_HEADERS), cells)
    _print_key()


def _print_illegal_answers(players: Sequence[Player]) -> None:
    faulty = [each for each in players if each["forfeits"] or each["replaced"]]
    if rows := [(each["name"], f"{each['forfeits']:,}", f"{each['replaced']:,}") for each in faulty]:
        print_table(("Player", "Games forfeited", "Random moves, not judged"), rows)


def _print_key() -> None:
    marks = ", ".join(f"{mark} from {100 * least:.0f}" for mark, least in reversed(MARKS.items()))
    print_line(f"\nA loss is in points of winning chance.\nIf clear of the noise: {marks}.")


def _decision_cells(each: Decision) -> tuple[str, ...]:
    chance = f"{each['chance']:.0%}" + " exact" * each["exact"]
    if each["loss"] < _LEAST_LISTED_LOSS:
        return each["move"], "", chance, "", ""
    return each["move"], each["best"], chance, f"{100 * each['loss']:.1f}", each["mark"] or ""


def _gap(loss: float, error: float) -> str:
    return f"{100 * loss:.1f} +- {100 * error:.1f}" if loss or error else ""


def _loss(tally: Tally) -> str:
    return "-" if tally["mean_loss"] is None else f"{100 * tally['mean_loss']:.2f}"

"""An analysis in a few sentences."""

from training.analysis.results import Advice, Decision

_HINTED_MOVES = 3
_RESULTS = {1.0: "wins", 0.5: "draws", 0.0: "loses"}


def chance_text(chance: float, exact: bool) -> str:
    return _RESULTS[chance] if exact else f"{chance:.0%}"


def hint_lines(advice: Advice, adviser: str, played: str | None = None) -> list[str]:
    exact, stake = advice["exact"], advice["horizon"]
    texts = {each["move"]: f"{each['move']} ({chance_text(each['chance'], exact)})" for each in advice["moves"]}
    best = list(texts)[:_HINTED_MOVES]
    moves = ", ".join(texts[move] for move in best)
    if played and played not in best:
        moves += f"; not {texts[played]}"
    meaning = "That is exact, with best play" if exact else "Those are winning chances"
    return [f"{adviser} would choose: {moves}.", f"{meaning} for the {stake}."]


def loss_line(decision: Decision) -> str:
    """Such as `Move 12, a mistake: R7@3 (42%), where G2@1 was best (53%).`"""
    mark, exact, best = decision["mark"], decision["exact"], decision["chance"]
    called = f", {'an' if mark == 'inaccuracy' else 'a'} {mark}" if mark else ""
    played = f"{decision['move']} ({chance_text(best - decision['loss'], exact)})"
    return (
        f"Move {decision['number']}{called}: {played}, where {decision['best']} was best ({chance_text(best, exact)})."
    )

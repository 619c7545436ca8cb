"""Writes the tables that end docs/features.md.

python tests/pages/feature_columns.py
"""

from pathlib import Path

from schotten_env import observation_layout

PAGE = Path(__file__).parents[2] / "docs" / "features.md"


def tables():
    base, tactic = (observation_layout(view="features", tactics=tactics) for tactics in (False, True))
    lines = []
    for name, part in tactic.items():
        width = base[name].shape[-1]
        lines += [f"### {name}", "", f"The base game has the first {width}.", ""]
        lines += ["| | Column | Meaning |", "|---|---|---|"]
        lines += [f"| {at} | `{column}` | {part.meanings[at]} |" for at, column in enumerate(part.columns)] + [""]
    return "\n".join(lines)


def page():
    return PAGE.read_text("utf-8").partition("### game")[0] + tables()


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")

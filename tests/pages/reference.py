"""Writes docs/reference.md from the code, from the heading "Observation" on.

python tests/pages/reference.py
"""

from pathlib import Path

import api_reference
import array_reference
import config_reference

PAGE = Path(__file__).parents[2] / "docs" / "reference.md"


def page():
    formats = PAGE.read_text("utf-8").partition("\n## Observation\n")[0]
    arrays = [array_reference.observation(), array_reference.feature_columns()]
    return "\n".join([formats, *arrays, config_reference.keys(), api_reference.names()])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")

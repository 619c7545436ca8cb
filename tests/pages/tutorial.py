"""Follows docs/tutorial.md, and writes what each command prints into it.

python tests/pages/tutorial.py
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "tutorial.md"
SCRIPT = re.compile(r"as `(\w+\.py)`:\n\n```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
STEP = re.compile(r"^```sh\n(?P<command>[^\n]*)\n```\n\n```text\n(?P<output>.*?)^```", re.MULTILINE | re.DOTALL)
PASSING = re.compile(r"^( *\d+%  |schotten: compiling).*\n", re.MULTILINE)  # a terminal shows these only for a moment


def followed(folder, training_options=()):
    """The page, with the output that its commands give in this folder."""

    def run(step):
        program, *arguments = shlex.split(step["command"])
        start = {"python": [sys.executable], "schotten": [sys.executable, "-m", "training"]}[program]
        command = [*start, *arguments, *(training_options if arguments[0] == "train" else ())]
        options = {"cwd": folder, "env": os.environ | {"COLUMNS": "80", "PYTHONUTF8": "1"}, "encoding": "utf-8"}
        output = PASSING.sub("", subprocess.check_output(command, stderr=subprocess.STDOUT, **options))
        output = re.sub(r"(Score against \S+) .*", r"\1 ...", output)  # the ladder has this agent's score
        lines = "".join(f"{line.rstrip()}\n" for line in output.replace(os.sep, "/").splitlines())
        return f"```sh\n{step['command']}\n```\n\n```text\n{lines}```"

    page = PAGE.read_text("utf-8")
    for name, code in SCRIPT.findall(page):
        Path(folder, name).write_text(code, "utf-8")
    return STEP.sub(run, page)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        PAGE.write_text(followed(scratch), "utf-8", newline="\n")

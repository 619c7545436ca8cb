"""Writes docs/reference.md from the signatures and docstrings of every public name.

python tests/pages/api_reference.py
"""

import ast
import dataclasses
import inspect
import textwrap
from pathlib import Path

import schotten_env
import schotten_env.openspiel
import training
import training.sb3
from training.checkpoint import CheckpointInfo
from training.evaluation.matches import Result
from training.evaluation.ratings import Rating, Standings
from training.exact.solving import Solution
from training.networks.agent import NetworkAgent
from training.search.agent import SearchAgent
from training.studies.results import Comparison, Difference, Group

PAGE = Path(__file__).parents[2] / "docs" / "reference.md"
RETURNED = (CheckpointInfo, Result, Standings, Rating, Comparison, Group, Difference, Solution)
OPENING = """# Reference

Every public name, with its signature. `**rules` stands for the [rule options](rules.md#options). Other modules and
names are internal, and may change. [Environments](environments.md) covers what `gym.make` returns.
In types, `Bytes`, `Integers`, `Floats` and `Flags` are NumPy arrays of `int8`, `int64`, `float32` and `bool`.
"""


def definition(thing):
    """As the source has it, which unlike `inspect.signature` keeps aliases and reads alike in every Python."""
    return ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]


def signature(name, function, returns=True):
    """The parameters are unparsed one by one, so that a long signature can have a line for each."""
    node, parts = definition(function), []
    own, listed = node.args, [*node.args.posonlyargs, *node.args.args]
    defaults = [None] * (len(listed) - len(own.defaults)) + own.defaults
    for argument, default in zip(listed + own.kwonlyargs, defaults + own.kw_defaults, strict=True):
        parts += ["*"] * (argument in own.kwonlyargs[:1])
        if argument.arg not in ("self", "cls"):
            parts.append(ast.unparse(argument) + (f" = {ast.unparse(default)}" if default else ""))
    parts += [f"**{ast.unparse(own.kwarg)}"] if own.kwarg else []
    return call(name, parts, f" -> {ast.unparse(node.returns).strip(chr(39))}" if returns else "")


def call(name, parts, ending=""):
    line = f"{name}({', '.join(parts)}){ending}"
    return line if len(line) <= 110 else "\n    ".join([f"{name}(", *(f"{part}," for part in parts)]) + f"\n){ending}"


def fenced(text):
    return f"```text\n{text}\n```"


def members(cls):
    """A table of a class's own members and an agent's inherited ones, but for those marked as internal."""
    rows = []
    acts = {name: getattr(cls, name) for name in ("act", "act_batch") if hasattr(cls, name)}
    for name, member in (acts | dict(vars(cls))).items():
        function = getattr(member, "fget", getattr(member, "__func__", member))
        words = " ".join((inspect.getdoc(function) or "").split())
        if inspect.isfunction(function) and not name.startswith("_") and not words.startswith("Internal"):
            text = " ".join(signature(name, function).split()).replace("|", r"\|")
            rows.append(f"| `{text.replace('() ->', ':') if isinstance(member, property) else text}` | {words} |")
    return ["\n".join(["| Member | Meaning |", "|---|---|", *rows])] if rows else []


def entry(name, thing):
    if inspect.isfunction(thing):
        return [fenced(signature(name, thing)), inspect.getdoc(thing)]
    if not inspect.isclass(thing):
        return [fenced(f"{name} = {thing!r}")] if isinstance(thing, int | tuple) else ["A type, for annotations."]
    node = definition(thing)
    fields = [ast.unparse(line) for line in node.body if isinstance(line, ast.AnnAssign) and line.target.id[0] != "_"]
    if any(getattr(line, "name", "") == "__init__" for line in node.body):
        head = signature(name, thing.__init__, returns=False)
    elif fields or dataclasses.is_dataclass(thing):
        head = call(name, fields) if fields else f"class {name}"
    else:
        head = f"class {name}({', '.join(map(ast.unparse, node.bases))})"
    return [fenced(head), ast.get_docstring(node).partition("\n\n>>>")[0], *members(thing)]


def page():
    parts = [OPENING.rstrip()]
    for module in (schotten_env, schotten_env.openspiel, training, training.sb3):
        parts.append(f"## {module.__name__}")
        for name in module.__all__:
            parts += [f"### {name}", *entry(name, getattr(module, name))]
        if module is training:
            parts += [
                "### assess",
                fenced(signature("agent.assess", NetworkAgent.assess)),
                "A method of what `load_agent` gives for a checkpoint, with or without `sample:`.",
                inspect.getdoc(NetworkAgent.assess),
                "### search",
                fenced(signature("agent.search", SearchAgent.search)),
                "A method of what `load_agent` gives for `search:CHECKPOINT`.",
                inspect.getdoc(SearchAgent.search),
                "## What the functions of training return",
            ]
            parts += [part for kind in RETURNED for part in (f"### {kind.__name__}", *entry(kind.__name__, kind))]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")

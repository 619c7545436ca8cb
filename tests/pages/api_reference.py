"""The reference's entry for every public name, from its signature and docstring."""

import ast
import dataclasses
import inspect
import re
import textwrap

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

RETURNED = (CheckpointInfo, Result, Standings, Rating, Comparison, Group, Difference, Solution)
OPENING = """## Python

These are all the public names. `**rules` stands for the [rule options](rules.md#options). In shapes, `games` is the
number of stacked games, `actions` the size of the action space, and `size` the length of an observation.
[Types](#types) explains the annotations."""
TYPES = {
    "Observation": "A dict of `observation` `[size]` and `action_mask` `[actions]`. Stacked, both begin with `games`.",
    "Bytes": "A NumPy array of `int8`.",
    "Integers": "A NumPy array of `int64`.",
    "Floats": "A NumPy array of `float32`.",
    "Flags": "A NumPy array of `bool`.",
    "Seed": "A whole number, a list with one for each game, or None for a random one.",
    "PathLike": "A file's path, as text or a `Path`.",
    "Folder": "A folder's path, as text or a `Path`.",
    "GameLike": "A `Game`.",
    "CheckedAgent": "An `Agent` of ours. It has `act_batch`, and refuses an observation of an impossible position.",
    "NashAgent": "An `Agent` that plays a solution. It has `act_batch` and `probabilities`.",
    "SchottenTottenAEC": "The [PettingZoo environment](environments.md#pettingzoo), an `AECEnv`.",
    "SchottenGame": "The [OpenSpiel game](libraries.md#openspiel), a `pyspiel.Game`.",
    "Config": "A run's settings, with an attribute for each [config key](#config-keys). `model_dump()` gives a dict.",
    "NetworkConfig": "The `network` section of a `Config`.",
    "ConfigSource": "A shipped config's name, the path of a YAML file, a mapping, or a `Config`.",
    "Callback": "A function that takes one update's [metrics](training.md#the-runs-folder), as a dict.",
    "Policy": "A checkpoint's network, a `torch.nn.Module`. In `schotten_env.openspiel`, OpenSpiel's class.",
    "FeatureModule": "A `torch.nn.Module` that is called as `MoveScorer` is.",
    "Verdict": "`higher`, `lower`, `noise` or `too few seeds`.",
    "ParamsT": "Parameters or groups of them, as every torch optimiser takes.",
    "VecEnv": "Stable-Baselines3's vector environment.",
}


def prose(docstring):
    """As Markdown: each line of a section such as `Args:` becomes an item."""

    def section(found):
        text = re.sub(r"\n {8}", " ", found[2])
        items = re.sub(r"\n {4}([a-z*][\w*, ]*): ", lambda name: f"\n- `{name[1].replace(', ', '`, `')}`: ", text)
        return ("Returns:" * (found[1] == "Returns") + items.replace("\n    ", " ")).strip()

    return re.sub(r"^(\w+):((?:\n {4}.*)+)", section, docstring, flags=re.MULTILINE)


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
        words = " ".join(
            prose(inspect.getdoc(function) or "").replace("\n- ", "<br>").replace("\nReturns", "<br>Returns").split()
        )
        is_inherited = any(hasattr(base, name) for base in cls.__mro__ if base.__module__.startswith(("torch", "sb3")))
        if inspect.isfunction(function) and not (name.startswith("_") or is_inherited or words.startswith("Internal")):
            text = " ".join(signature(name, function).split()).replace("|", r"\|")
            rows.append(f"| `{text.replace('() ->', ':') if isinstance(member, property) else text}` | {words} |")
    return ["\n".join(["| Member | Meaning |", "|---|---|", *rows])] if rows else []


def entry(name, thing):
    if inspect.isfunction(thing):
        return [fenced(signature(name, thing)), prose(inspect.getdoc(thing))]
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
    return [fenced(head), prose(ast.get_docstring(node).partition("\n\n>>>")[0]), *members(thing)]


def names():
    parts = [OPENING]
    for module in (schotten_env, schotten_env.openspiel, training, training.sb3):
        parts.append(f"## {module.__name__}")
        for name in module.__all__:
            parts += [f"### {name}", *entry(name, getattr(module, name))]
        if module is training:
            parts += [
                "### assess",
                fenced(signature("agent.assess", NetworkAgent.assess)),
                "A method of what `load_agent` gives for a checkpoint, with or without `sample:`.",
                prose(inspect.getdoc(NetworkAgent.assess)),
                "### search",
                fenced(signature("agent.search", SearchAgent.search)),
                "A method of what `load_agent` gives for `search:CHECKPOINT`.",
                prose(inspect.getdoc(SearchAgent.search)),
                "## What the functions of training return",
            ]
            parts += [part for kind in RETURNED for part in (f"### {kind.__name__}", *entry(kind.__name__, kind))]
    types = ["| Type | Is |", "|---|---|", *(f"| `{name}` | {meaning} |" for name, meaning in TYPES.items())]
    return "\n\n".join([*parts, "## Types", "\n".join(types)]) + "\n"

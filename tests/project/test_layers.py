"""Imports run one way, as docs/architecture.md draws them."""

import ast
import collections
import graphlib
import re
from importlib.util import resolve_name

import pytest
from folders import ROOT

# From the bottom up. The parts in one text may import each other.
LAYERS = {
    "schotten_env": [
        "errors type_aliases",
        "entry_points files notices pickles threads",
        "legacy",
        "atomic",
        "starts",
        "rules",
        "fingerprints",
        "linking",
        "code_cache",
        "compiling",
        "engine",
        "core",
        "odds",
        "features",
        "observations",
        "bots",
        "text",
        "views",
        "rendering",
        "game",
        "games",
        "records",
        "game_files",
        "envs",
        "openspiel",
    ],
    "training": [
        "legacy malloc orphans progress public_names signals torch_state user_code",
        "datasets",
        "config",
        "local_paths",
        "networks",
        "checkpoint",
        "search",
        "exact",
        "agents",
        "exploiter",
        "evaluation",
        "ppo",
        "device",
        "analysis",
        "distributed",
        "runs",
        "studies",
        "play",
        "integrations",
        "sb3 warm_up",
        "cli",
        "__main__",
    ],
}
HEIGHTS = {
    f"{package}.{part}": (floor, height)
    for floor, (package, layers) in enumerate(LAYERS.items())
    for height, layer in enumerate(layers)
    for part in layer.split()
}


def part_of(name):
    return ".".join(name.split(".")[:2])


def imported_names(source, package):
    """The full name of all that a module of `package` imports, and of the packages above. Not all are modules."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (name for alias in node.names for name in (alias.name, alias.name.partition(".")[0]))
        elif isinstance(node, ast.ImportFrom):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            yield from (parent, parent.partition(".")[0], *(f"{parent}.{alias.name}" for alias in node.names))


def imports(package):
    """(module, imported name) for every import, those inside functions too. The package's own file exports it all."""
    for path in sorted(set((ROOT / package).rglob("*.py")) - {ROOT / package / "__init__.py"}):
        *folders, stem = path.relative_to(ROOT).with_suffix("").parts
        for name in imported_names(path.read_bytes(), ".".join(folders)):
            yield ".".join([*folders, stem]), name


@pytest.mark.parametrize("package", LAYERS)
def test_no_import_runs_upward(package):
    def height(name):  # a name that the package exports counts as its top
        return HEIGHTS.get(part_of(name), (list(LAYERS).index(name.split(".")[0]), 99))

    ours = [(module, name) for module, name in imports(package) if name.startswith(("schotten_env.", "training."))]
    assert {part_of(module) for module, _ in imports(package)} <= HEIGHTS.keys()
    assert len(ours) > 100
    assert [(module, name) for module, name in ours if height(name) > height(module)] == []


@pytest.mark.parametrize("package", LAYERS)
def test_no_modules_import_each_other_in_a_circle(package):
    graph = collections.defaultdict(set)
    for module, name in imports(package):
        graph[module].add(name)
    assert len([*graphlib.TopologicalSorter(graph).static_order()]) > len(graph) > 50


def test_the_environment_never_imports_torch_or_training():
    assert not {name for _, name in imports("schotten_env")} & {"torch", "training"}


def test_the_diagram_has_every_folder_in_its_order():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    drawn = re.findall(r"^  (\w+)/", page, re.MULTILINE)
    assert drawn == [name.split(".")[1] for name in HEIGHTS if ROOT.joinpath(*name.split(".")).is_dir()]

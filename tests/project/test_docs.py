"""The README and the manual run as they are written, but for the length of training."""

import builtins
import inspect
import re
import shlex
import subprocess
import sys
import typing

import api_reference
import pytest
import reference
import tutorial
import typer.main
from folders import ROOT

import schotten_env
import training
from training.cli import build_app
from training.config.loading import load_config

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("[bc]*s/README.md")), *sorted((ROOT / "docs").glob("*.md"))]


def pages_with(languages):
    found = [page for page in PAGES if blocks(page, languages)]
    return pytest.mark.parametrize("page", found, ids=[page.relative_to(ROOT).as_posix() for page in found])


def blocks(page, languages):
    return re.findall(rf"^```(?:{languages})\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pages_with("python")
def test_the_python_of_a_page_runs_from_top_to_bottom(page, tmp_path):
    script = tmp_path / "page.py"
    code = "\n".join(blocks(page, "python"))
    script.write_text(re.sub(r"\.learn\([\d_]+\)", ".learn(1)", code), "utf-8")  # one rollout and update
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


@pages_with("yaml")
def test_the_yaml_of_a_page_is_a_config(page, tmp_path):
    for block in blocks(page, "yaml"):
        (tmp_path / "page.yaml").write_text(block, "utf-8")
        assert load_config(tmp_path / "page.yaml") != load_config({})


@pages_with("sh")
def test_the_commands_of_a_page_have_such_options_scripts_and_targets(page):
    program = typer.main.get_command(build_app())
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        match shlex.split(line, comments=True):
            case ["schotten", name, *arguments]:
                program.commands[name].make_context(name, arguments)
            case ["python", script, *_] if script.endswith(".py"):
                assert (ROOT / script).is_file() or script in dict(tutorial.SCRIPT.findall(page.read_text("utf-8")))
            case ["make", target, *_]:
                assert f"\n{target}:" in (ROOT / "Makefile").read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_leads_to_a_file_and_heading(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_tutorial_prints_what_it_shows(tmp_path):
    def but_for_figures(text):
        return re.sub(r"[\d.,]+|[ ─]", "", text)

    page = tutorial.PAGE.read_text("utf-8")
    shown, printed = map(tutorial.STEP.findall, (page, tutorial.followed(tmp_path, ["--set", "total_steps=2e4"])))
    assert len(shown) == len(blocks(tutorial.PAGE, "sh")) == 4
    assert printed[0] == shown[0]  # the others follow from the training
    assert [but_for_figures(output) for _, output in printed] == [but_for_figures(output) for _, output in shown]


def test_the_reference_is_current():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "Run: python tests/pages/reference.py"


def test_the_reference_defines_each_type_that_it_names():
    text = api_reference.names()
    signatures = "".join(re.findall(r"^```text\n.*?^```|^\| `[a-z][^`]*", text, re.MULTILINE | re.DOTALL))
    named = set(re.findall(r"(?<![\w.])[A-Z][a-z]\w*", signatures)) - {*dir(builtins), *dir(typing), "NDArray", "Path"}
    assert named - set(re.findall(r"^### (\w+)", text, re.MULTILINE)) == set(api_reference.TYPES)


@pytest.mark.parametrize("module", [schotten_env, training], ids=lambda module: module.__name__)
def test_each_public_function_describes_its_arguments(module):
    for function in filter(inspect.isfunction, (getattr(module, name) for name in module.__all__)):
        described = re.findall(r"\w+", inspect.getdoc(function))
        assert set(inspect.signature(function).parameters) <= {"rules", *described}, function.__name__


def test_the_code_names_only_pages_that_exist():
    files = [
        file
        for folder in ("schotten_env", "training", "examples", "benchmarks")
        for file in (ROOT / folder).rglob("*.py")
    ]
    named = {page for file in files for page in re.findall(r"docs/[\w-]+\.md", file.read_text("utf-8"))}
    assert [page for page in named if not (ROOT / page).is_file()] == []

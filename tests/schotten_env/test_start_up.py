"""Importing the package, and the cache of compiled code, each tried in fresh processes."""

import multiprocessing
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import schotten_env
from schotten_env.compiling import source_digest

PACKAGE = Path(schotten_env.__file__).parent
NOTICE = "schotten: compiling"
CACHE_SETTINGS = ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA")


def run(code, folder, **settings):
    environment = {name: value for name, value in os.environ.items() if name not in CACHE_SETTINGS}
    environment |= {"PYTHONDONTWRITEBYTECODE": "1"} | {name: str(value) for name, value in settings.items()}
    result = subprocess.run([sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip(), result.stderr


@pytest.fixture
def tiny(tmp_path):
    """A package with the real compiling.py, and a compiled function that depends on a file two imports away."""
    package = tmp_path / "schotten_env"
    package.mkdir()
    shutil.copy(PACKAGE / "compiling.py", package)
    header = "from schotten_env.compiling import compiled, kernel\n"
    (package / "__init__.py").write_text("")
    (package / "far.py").write_text(f"{header}@kernel\ndef far(): return 1\n")
    (package / "near.py").write_text(f"{header}from schotten_env.far import far\n@kernel\ndef near(): return far()\n")
    (package / "top.py").write_text(
        f"{header}from schotten_env.near import near\n@compiled\ndef top(): return near()\n"
    )
    return package


CALL_TOP = "from schotten_env.top import top; print(top())"


def test_code_is_compiled_once_with_one_notice_and_again_after_any_edit(tiny):
    answer, notices = run(CALL_TOP, tiny.parent)
    assert (answer, notices.count(NOTICE), notices.count("\n")) == ("1", 1, 1)
    assert run(CALL_TOP, tiny.parent) == ("1", "")
    (tiny / "far.py").write_text((tiny / "far.py").read_text().replace("return 1", "return 2"))
    assert run(CALL_TOP, tiny.parent)[0] == "2"


def test_a_read_only_package_is_cached_at_home(tiny, tmp_path):
    (tiny / "__pycache__").write_text("A file in a folder's place stops even an administrator from writing there.")
    run(CALL_TOP, tmp_path, XDG_CACHE_HOME=tmp_path / "home")
    assert run(CALL_TOP, tmp_path, XDG_CACHE_HOME=tmp_path / "home") == ("1", "")


def test_the_package_works_when_it_and_home_are_read_only(tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "schotten_env", ignore=shutil.ignore_patterns("__pycache__"))
    for blocked in [tmp_path / "home", *(file.parent / "__pycache__" for file in copy.rglob("__init__.py"))]:
        blocked.write_text("")
    code = "import schotten_env as s; s.env(); print(s.__file__, s.Game(7).to_dict()['hands'])"
    output, _ = run(code, tmp_path, HOME=tmp_path / "home", USERPROFILE=tmp_path / "home")
    assert output == f"{copy / '__init__.py'} {schotten_env.Game(7).to_dict()['hands']}"
    assert not list(tmp_path.rglob("*.nbi"))


def test_compiled_modules_import_our_code_only_in_the_form_that_the_cache_follows():
    other_forms = re.compile(r"^(?:import (?:schotten_env|training)|from \.| +from (?:schotten_env|training))", re.M)
    sources = {
        path: path.read_text("utf-8") for path in [*PACKAGE.rglob("*.py"), *PACKAGE.parent.glob("training/**/*.py")]
    }
    compiled = {path: text for path, text in sources.items() if re.search(r"^@(compiled|kernel)", text, re.M)}
    assert PACKAGE / "engine" / "calls.py" in compiled
    assert [path for path, text in compiled.items() if other_forms.search(text)] == []


def test_the_engines_cache_follows_all_of_the_engine_and_nothing_above_it(tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "schotten_env", ignore=shutil.ignore_patterns("__pycache__"))

    def edit_changes_digest(path):
        before = source_digest("schotten_env.engine.calls", tmp_path)
        path.write_bytes(path.read_bytes() + b"\n")
        return source_digest("schotten_env.engine.calls", tmp_path) != before

    ignored = {path.stem for path in (copy / "engine").glob("*.py") if not edit_changes_digest(path)}
    assert ignored == {"__init__", "imagining"}
    assert not edit_changes_digest(copy / "game.py")


def test_playing_loads_no_torch_or_drawing_and_starts_no_threads(tmp_path):
    code = """
import os, sys, threading, numpy
def threads():
    return len(os.listdir("/proc/self/task")) if sys.platform == "linux" else threading.active_count()
before = threads()  # NumPy's linear algebra may have its own
import schotten_env
lazy = "numba" not in sys.modules
env = schotten_env.env()
env.reset()
env.step(env.last()[0]["action_mask"].argmax())
print(lazy, threads() - before, sorted({"torch", "training", "PIL", "matplotlib"} & set(sys.modules)))
"""
    assert run(code, tmp_path)[0] == "True 0 []"


@pytest.mark.parametrize(
    "method", [name for name in ("fork", "spawn") if name in multiprocessing.get_all_start_methods()]
)
def test_environments_work_in_child_processes(method, tmp_path):
    code = f"""
import gymnasium as gym
made = dict(id="schotten_env:SchottenTotten-v0", num_envs=1, opponent="random")
here = gym.make_vec(**made)
actions = here.reset(seed=0)[0]["action_mask"].argmax(axis=1)
there = gym.make_vec(**made, vectorization_mode="async", vector_kwargs={{"context": "{method}"}})
there.reset(seed=0)
print((here.step(actions)[0]["observation"] == there.step(actions)[0]["observation"]).all())
there.close()
"""
    assert run(code, tmp_path)[0] == "True"

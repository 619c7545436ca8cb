"""The cache of compiled code."""

import shutil
from collections import namedtuple
from pathlib import Path

import numba
import numpy as np
import pytest
from fresh_python import run

import schotten_env
from schotten_env.fingerprints import fingerprint

PACKAGE = Path(schotten_env.__file__).parent
NOTICE = "schotten: compiling"


@pytest.fixture
def tiny(tmp_path):
    """A package with the real compiling.py, and a compiled function that depends on a file two imports away."""
    package = tmp_path / "schotten_env"
    package.mkdir()
    for name in ("compiling", "code_cache", "errors", "files", "fingerprints", "linking", "notices", "atomic"):
        shutil.copy(PACKAGE / f"{name}.py", package)
    header = "from schotten_env.compiling import compiled, kernel\n"
    (package / "__init__.py").write_text("")
    (package / "far.py").write_text(
        f"{header}import numpy\nONE, TABLE = 1, numpy.zeros(1, int)\n@kernel\ndef far(): return ONE + TABLE[0]\n"
    )
    (package / "near.py").write_text(f"{header}from schotten_env.far import far\n@kernel\ndef near(): return far()\n")
    (package / "top.py").write_text(
        f"{header}from schotten_env.near import near\n@compiled\ndef top(): return near()\n"
        "@compiled\ndef other(): return near()\n"
    )
    return package


CALL_TOP = "from schotten_env.top import top; print(top())"


def test_code_is_compiled_once_with_one_notice_and_again_after_any_edit(tiny):
    answer, notices = run(CALL_TOP, tiny.parent)
    assert (answer, notices.count(NOTICE), notices.count("\n")) == ("1", 1, 1)
    assert run(CALL_TOP, tiny.parent) == ("1", "")
    (tiny / "far.py").write_text((tiny / "far.py").read_text().replace("= 1,", "= 2,"))
    assert run(CALL_TOP, tiny.parent)[0] == "2"


def cached_files(tiny):
    return sorted((tiny / "__pycache__" / "schotten").iterdir())


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-99], lambda data: data[:900] + bytes(400) + data[1300:], None],
    ids=["emptied", "cut short", "overwritten", "a folder"],
)
def test_a_damaged_cache_is_compiled_again(tiny, damage):
    run(CALL_TOP, tiny.parent)
    (path,) = cached_files(tiny)
    data = path.read_bytes()
    path.unlink()
    path.write_bytes(damage(data)) if damage else path.mkdir()
    answer, notices = run(CALL_TOP, tiny.parent)
    assert (answer, notices.count(NOTICE), notices.count("\n")) == ("1", 1, 1)
    assert (NOTICE in run(CALL_TOP, tiny.parent)[1]) == (damage is None)


def test_an_edit_replaces_machine_code_and_adds_none(tiny):
    run(CALL_TOP, tiny.parent)
    kept = cached_files(tiny)
    run(f"from schotten_env import far; far.ONE = 2; {CALL_TOP}", tiny.parent)
    assert cached_files(tiny) == kept


PATCHES = {
    "a constant": ("far.ONE = 5", "5"),
    "an array": ("far.TABLE[0] = 4", "5"),
    "a kernel": ("near.far = kernel(lambda: 5)", "5"),
    "a patch that is undone": ("far.ONE = 5; assert top.other() == 5; far.ONE = 1", "1"),
    "a late patch": ("assert top.other() == 1; far.ONE = 5", "5"),
}


@pytest.mark.parametrize(("patch", "answer"), PATCHES.values(), ids=PATCHES)
def test_patched_code_stays_in_its_process(tiny, patch, answer):
    imports = "from schotten_env import far, near, top; from schotten_env.compiling import kernel"
    assert run(f"{imports}; {patch}; print(top.top())", tiny.parent)[0] == answer
    assert run("from schotten_env.top import *; print(top(), other())", tiny.parent)[0] == "1 1"


def test_a_file_that_is_edited_after_its_import_is_compiled_again(tiny):
    edit = "path = pathlib.Path(far.__file__); path.write_text(path.read_text().replace('= 1,', '= 2,'))"
    assert run(f"import pathlib; from schotten_env import far; {edit}; {CALL_TOP}", tiny.parent)[0] == "1"
    assert run(CALL_TOP, tiny.parent)[0] == "2"


def test_code_made_under_other_settings_is_kept_apart(tiny):
    run(CALL_TOP, tiny.parent)
    assert NOTICE in run(CALL_TOP, tiny.parent, NUMBA_BOUNDSCHECK=1)[1]
    late = "import os, schotten_env.top; os.environ['NUMBA_LOOP_VECTORIZE'] = '0'"
    assert NOTICE in run(f"{late}; {CALL_TOP}", tiny.parent)[1]
    assert run(CALL_TOP, tiny.parent, NUMBA_NUM_THREADS=1) == ("1", "")


def test_running_without_the_compiler_is_said_to_be_unsupported(tmp_path):
    code = "import schotten_env as s\ntry: s.Game(0)\nexcept s.SchottenError as error: print(error)"
    assert run(code, tmp_path, NUMBA_DISABLE_JIT=1)[0].startswith("NUMBA_DISABLE_JIT is not supported")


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
    assert not list(tmp_path.rglob("*.code"))


@pytest.mark.parametrize(
    ("source", "edited"),
    [
        ("def f(): return 1", "def f(): return True"),
        ("def f(x=1): return x", "def f(x=2): return x"),
        ("f = (lambda x: lambda: x)(1)", "f = (lambda x: lambda: x)(2)"),
        ("def f(): return [X for _ in ()]\nX = 1", "def f(): return [X for _ in ()]\nX = 2"),
        ("def f(): return module.X\nmodule.X = 1", "def f(): return module.X\nmodule.X = 2"),
        ("def f(): return min(1, 2)", "def f(): return min(1, 2)\nmin = max"),
        ("def f(): return X\nX = np.zeros(2, 'i4')", "def f(): return X\nX = np.zeros(2, 'f4')"),
        ("def f(): return X\nX = np.dtype([('a', 'i4')])", "def f(): return X\nX = np.dtype([('b', 'i4')])"),
        ("def f(): return X\nX = named('T', 'a b')(0, 1)", "def f(): return X\nX = named('T', 'b a')(0, 1)"),
        ("f = numba.typeof(named('T', 'a b')(0, 1))", "f = numba.typeof(named('T', 'b a')(0, 1))"),
        ("f = numba.extending.intrinsic(lambda _: 1)", "f = numba.extending.intrinsic(lambda _: 2)"),
        ("class f:\n def g(self): return 1", "class f:\n def g(self): return 2"),
    ],
)
def test_the_fingerprint_follows_all_that_code_can_reach_and_nothing_else(source, edited):
    def of(text):
        space = {"__name__": "mine", "np": np, "numba": numba, "named": namedtuple, "module": type(np)("module")}
        exec(text, space)
        return fingerprint(space["f"])

    assert of(source) == of(f"# a comment\nUNUSED = 1\n{source}") != of(edited)


def test_every_compiled_function_has_the_same_fingerprint_in_another_process(tmp_path):
    code = """
import training.warm_up, training.search.agent, schotten_env.bots.ismcts
import gc
from schotten_env.code_cache import CodeCache
def dispatchers():
    return [each._dispatcher for each in gc.get_objects() if type(each) is CodeCache]
print(*sorted(f"{each.__name__}:{each._cache._fingerprint(()).hex()}" for each in dispatchers()))
"""
    first, second = (run(code, tmp_path, PYTHONHASHSEED=seed)[0].split() for seed in (1, 2))
    assert (first, len(first) > 15) == (second, True)


BESIDE_OTHER_CODE = """
import numba
import numpy as np
from schotten_env import Game
from schotten_env.engine.dealing import start_game
from schotten_env.engine.legality import MAX_MOVES, list_moves
from schotten_env.engine.turns import apply

@numba.njit
def moves_made(states):
    moves, made = np.empty(MAX_MOVES, np.int64), 0
    start_game(states[0])
    while list_moves(states[0], moves):
        apply(states[0], moves[0])
        made += 1
    return made

game, made = Game(0), 0
while not game.is_over:
    game.play(game.legal_actions()[0])
    made += 1
print(made, moves_made(Game(0).get_state()))
"""


def test_other_numba_code_in_the_process_never_gets_our_reshaped_functions(tmp_path):
    ours, theirs = run(BESIDE_OTHER_CODE, tmp_path, NUMBA_CACHE_DIR=tmp_path)[0].split()
    assert ours == theirs

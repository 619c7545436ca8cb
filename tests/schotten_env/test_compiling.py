"""The cache of compiled code."""

import os
import shutil
from pathlib import Path

import pytest
from fresh_python import run

import schotten_env
from schotten_env.code_cache import source_digest

PACKAGE = Path(schotten_env.__file__).parent
NOTICE = "schotten: compiling"


@pytest.fixture
def tiny(tmp_path):
    """A package with the real compiling.py, and a compiled function that depends on a file two imports away."""
    package = tmp_path / "schotten_env"
    package.mkdir()
    for name in ("compiling.py", "code_cache.py", "errors.py", "files.py", "linking.py", "notices.py", "saving.py"):
        shutil.copy(PACKAGE / name, package)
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


def test_the_cache_has_short_paths_and_does_not_grow(tiny):
    run(CALL_TOP, tiny.parent)
    (path,) = cached_files(tiny)
    assert len(str(path.relative_to(tiny))) < 50
    unused, recent, foreign = (path.with_name(name) for name in ("0123456789abcdef", "f" * 16 + ".code", "notes"))
    for other in (unused, recent, foreign):
        other.mkdir()
    for other in (unused, foreign):
        os.utime(other, (0, 0))
    (tiny / "far.py").write_text((tiny / "far.py").read_text() + "\n")
    run(CALL_TOP, tiny.parent)
    assert cached_files(tiny) == sorted([path, recent, foreign])


def test_code_with_bounds_checks_is_kept_apart(tiny):
    run(CALL_TOP, tiny.parent)
    assert NOTICE in run(CALL_TOP, tiny.parent, NUMBA_BOUNDSCHECK=1)[1]
    assert run(CALL_TOP, tiny.parent) == ("1", "")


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
    "statement",
    [
        "import schotten_env.inner.far",
        "import schotten_env.inner.far as far",
        "import os, schotten_env.inner.far",
        "import schotten_env.outer.other",  # and so the name `schotten_env.outer.far`
        "from schotten_env.inner.far import far",
        "from schotten_env.inner.far import *",
        "from schotten_env.inner import far",
        "from schotten_env.inner import near, far as distant",
        "from schotten_env.inner import (  # a comment\n    near,\n    far,\n)",
        "from schotten_env.inner \\\n    import near, far",
        "from schotten_env.outer import far",  # which the package exports again
        "from training.user import far",
        "from . import near, far",
        "from .far import far",
        "from ..outer import far",
        "x = 1; from .far import far",
        "def later():\n    from .far import far",
        "if False: pass\nelse: from .far import far",
        "try: pass\nexcept ImportError: from .far import far",
        "try: pass\nfinally: from .far import far",
        "match 1:\n    case 1: from .far import far",
    ],
)
def test_the_fingerprint_follows_every_form_of_import(tmp_path, statement):
    sources = {
        "schotten_env/inner/top.py": f'"""\nfrom .unused import nothing\n"""\n{statement}',
        "schotten_env/outer/__init__.py": "from ..inner.far import far",
        "training/user.py": "from schotten_env.inner.far import far",
    }
    empty = ["__init__", "inner/__init__", "inner/near", "inner/far", "inner/unused", "outer/other"]
    for name, source in (sources | {f"schotten_env/{name}.py": "" for name in empty}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(source)

    def digest_after_editing(name):
        (tmp_path / "schotten_env" / "inner" / name).write_text("edited = True")
        return source_digest("schotten_env.inner.top", tmp_path)

    before = source_digest("schotten_env.inner.top", tmp_path)
    assert before == digest_after_editing("unused.py") != digest_after_editing("far.py")


def test_the_engines_cache_follows_all_of_the_engine_and_nothing_above_it(tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "schotten_env", ignore=shutil.ignore_patterns("__pycache__"))

    def edit_changes_digest(path):
        before = source_digest("schotten_env.engine.calls", tmp_path)
        path.write_bytes(path.read_bytes() + b"\n")
        return source_digest("schotten_env.engine.calls", tmp_path) != before

    ignored = {path.stem for path in (copy / "engine").glob("*.py") if not edit_changes_digest(path)}
    assert ignored == {"__init__", "determinize", "soundness"}
    assert not edit_changes_digest(copy / "game.py")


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

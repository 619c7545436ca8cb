import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from folders import ROOT

import schotten_env

PROBE = """
import sys
sys.path.insert(0, sys.argv[1])
from schotten_env import Rules
from training.config.loading import load_config
from training.checkpoint import find_checkpoint
print(load_config("smoke").workers, find_checkpoint("champion", Rules()))

from pathlib import Path
from fastapi.testclient import TestClient
from training.play.web.app import STATIC, create_app
from training.play.web.secret import Secret
from training.play.web.state import ServerState
from training.play.web.game_store import GameStore
from training.play.web.agent_registry import AgentRegistry
assert STATIC.is_relative_to(sys.argv[1])
app = create_app(ServerState(AgentRegistry([]), GameStore(Path("games"))), Secret("s"))
page = TestClient(app, base_url="http://localhost")
for path in sys.argv[2:]:
    page.get(path).raise_for_status()
"""


def test_a_wheel_carries_the_code_configs_checkpoints_and_page_in_our_two_packages(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT], check=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"schotten_env", "training"}
    for package in ("schotten_env", "training"):
        assert all((site / path.relative_to(ROOT)).is_file() for path in (ROOT / package).rglob("*.py"))
        assert (site / package / "py.typed").is_file()
    assert not list(site.rglob("__pycache__"))
    static = ROOT / "training" / "play" / "web" / "static"
    assert (static / "index.html").is_file()
    paths = ["/", "/api/offer?token=s", *(f"/{path.relative_to(static).as_posix()}" for path in static.rglob("*.*"))]
    found = subprocess.run(
        [sys.executable, "-c", PROBE, site, *paths], cwd=tmp_path, check=True, stdout=subprocess.PIPE
    )
    assert found.stdout.decode().startswith(f"1 {site / 'training' / 'shipped' / 'checkpoints'}")


def test_the_citation_gives_the_packages_version():
    assert f"\nversion: {schotten_env.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
@pytest.mark.parametrize("minor", [10, 15])
def test_make_names_the_pythons_that_work_before_it_installs(tmp_path, minor):
    (tmp_path / "sitecustomize.py").write_text(f"import sys; sys.version_info = (3, {minor})", "utf-8")
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    command, settings = ["make", "train", f"PYTHON={sys.executable}"], os.environ | {"PYTHONPATH": str(tmp_path)}
    made = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True)
    assert f"3.11, 3.12, 3.13 or 3.14 is needed, not 3.{minor}" in made.stderr
    assert not (tmp_path / ".venv").exists()

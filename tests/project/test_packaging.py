import subprocess
import sys
import zipfile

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

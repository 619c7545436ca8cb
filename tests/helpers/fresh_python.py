"""Running code in a new process, with no cache settings but those given."""

import os
import subprocess
import sys

CACHE_SETTINGS = ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA")


def run(code, folder, **settings):
    environment = {name: value for name, value in os.environ.items() if name not in CACHE_SETTINGS}
    environment |= {"PYTHONDONTWRITEBYTECODE": "1"} | {name: str(value) for name, value in settings.items()}
    result = subprocess.run([sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip(), result.stderr

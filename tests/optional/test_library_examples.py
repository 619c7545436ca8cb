"""The examples for other libraries. Each makes its environment raise on an illegal action, so masks must work."""

import re
import subprocess
import sys

import pytest
from folders import ROOT


def run(script, *arguments, folder):
    command = [sys.executable, str(ROOT / script), *arguments]
    result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("example", ["sb3_maskable_ppo", "tianshou_dqn", "torchrl_ppo"])
def test_the_example_trains_and_then_plays_whole_games(example, tmp_path):
    output = run(f"examples/{example}.py", "--steps", "1024", folder=tmp_path)
    steps, score = re.search(r"Score against random after (\d+) steps: (\d+)%", output).groups()
    assert int(steps) >= 1024
    assert 0 < int(score) <= 100


def test_the_benchmark_compares_both_games_with_both_peers(tmp_path):
    output = run("benchmarks/environments.py", "--seconds", "0", "--only", "peers", "scaling", folder=tmp_path)
    assert len(re.findall(r"`connect_four` \| [\d,]+ \| \d+\.\d\dx \|", output)) == 4
    assert "| 10,000 |" in output

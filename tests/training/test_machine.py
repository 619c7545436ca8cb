"""Cores and memory, in made-up trees of control groups."""

import os
import sys

import pytest

from training import machine

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has control groups")

V1_CPU = {"cpu.cfs_quota_us": 250000, "cpu.cfs_period_us": 100000}
V1_FREE = {"cpu.cfs_quota_us": -1, "cpu.cfs_period_us": 100000, "memory.limit_in_bytes": 2**63 - 4096}
V1, V2 = "cgroup cgroup rw,cpu,cpuacct,memory", "cgroup2 cgroup2 rw"
V1_LIMITS, V2_LIMITS = V1_CPU | {"memory.limit_in_bytes": 5000}, {"cpu.max": "250000 100000", "memory.max": 5000}


@pytest.fixture(autouse=True)
def _eight_cores(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "PROCESS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(8), raising=False)


@pytest.mark.parametrize(
    ("membership", "root", "kind", "groups"),
    [
        ("0::/job/step", "/", V2, {"job": V2_LIMITS, "job/step": {"cpu.max": "max 100000", "memory.max": "max"}}),
        ("0::/", "/", V2, {"": V2_LIMITS}),
        ("3:cpu,cpuacct,memory:/job/a:b\n0::/", "/", V1, {"": V1_FREE, "job": V1_FREE, "job/a:b": V1_LIMITS}),
        ("3:cpu,cpuacct,memory:/docker/abc/job", "/docker/abc", V1, {"job": V1_LIMITS}),
        ("3:cpu,cpuacct,memory:/", "/docker/abc", V1, {"": V1_LIMITS}),
    ],
)
def test_a_limit_counts_at_any_level(tmp_path, membership, root, kind, groups):
    mount = tmp_path / "control groups"
    escaped = str(mount).replace(" ", r"\040")
    (tmp_path / "cgroup").write_text(f"{membership}\n")
    (tmp_path / "mountinfo").write_text(f"1 0 0:1 / / rw - ext4 /dev/a rw\n2 1 0:2 {root} {escaped} rw s:1 - {kind}\n")
    for group, files in groups.items():
        (mount / group).mkdir(parents=True, exist_ok=True)
        for name, value in files.items():
            (mount / group / name).write_text(f"{value}\n")
    assert (machine.usable_cores(), machine.usable_memory()) == (3, 5000)


def test_without_control_groups_the_affinity_counts():
    assert (machine.usable_cores(), machine.usable_memory() > 1e8) == (8, True)

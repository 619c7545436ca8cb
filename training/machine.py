"""The cores and the memory that this process may use, which a container or a scheduler's job makes fewer."""

import math
import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

PROCESS = Path("/proc/self")


def usable_cores() -> int:
    """Those that it may run on, or fewer under a CPU quota. Part of a core counts as one."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for group in _control_groups("cpu"):
        match _numbers(group / "cpu.max") or _numbers(group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us"):
            case [quota, period]:
                limits.append(math.ceil(quota / period))
    return min(limits)


def usable_memory() -> float:
    """In bytes. Infinite where the system does not say."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") if hasattr(os, "sysconf") else math.inf]
    for group in _control_groups("memory"):
        limits += _numbers(group / "memory.max", group / "memory.limit_in_bytes")
    return min(limits)


def _control_groups(controller: str) -> Iterator[Path]:
    """The folders of this process's cgroups, of version 1 or 2, and of all above them that it can see."""
    memberships = [line.split(":", 2) for line in _lines(PROCESS / "cgroup")]
    groups = {name: PurePosixPath(group) for _, names, group in memberships for name in names.split(",")}
    for line in _lines(PROCESS / "mountinfo"):
        fields = [re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), field) for field in line.split(" ")]
        (root, mount), (kind, _, options) = fields[3:5], fields[-3:]
        name = (
            "" if kind == "cgroup2" else controller if kind == "cgroup" and controller in options.split(",") else None
        )
        if name in groups:  # a container's mount begins at its own group, and not at the top
            inside = groups[name].relative_to(root) if groups[name].is_relative_to(root) else PurePosixPath()
            yield from (Path(mount, each) for each in (inside, *inside.parents))


def _numbers(*files: Path) -> list[int]:
    """No limit is written as `max` or as -1, and so gives no number."""
    return [int(word) for file in files for line in _lines(file) for word in line.split() if word.isdigit()]


def _lines(file: Path) -> list[str]:
    try:
        return [os.fsdecode(line) for line in file.read_bytes().splitlines()]
    except OSError:
        return []

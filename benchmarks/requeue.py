"""Hit a two-process run under torchrun with signals, start it again by the same command, and see that nothing is lost.

    python benchmarks/requeue.py [--hits 20] [--seed 0]

A hit is SIGKILL, SIGTERM, SIGHUP or SIGUSR1, sent to torchrun, to one of its processes or to all of them. Most come in
training, and some in start-up. The run must end as an unbroken one does, with no stray file or process. Linux only.
"""

import argparse
import contextlib
import json
import os
import random
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import safetensors.numpy

SIGNALS = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1)
UPDATE = 2 * 16 * 16  # steps
UPDATES_A_HIT = 25  # enough that the run outlasts the hits
PATIENCE = 600  # seconds, only so that a hang fails


class Job:
    """One command line, run again and again in one folder."""

    def __init__(self, folder: Path, updates: int) -> None:
        self.folder, self.run, self.scratch = folder, folder / "run", folder / "tmp"
        self.scratch.mkdir(parents=True)
        config = {
            "total_steps": updates * UPDATE,
            "device": "cpu",
            "network": {"stone_width": 16, "move_width": 16},
            "ppo": {"games": 16, "rollout_steps": 16, "minibatch": 64},
            "opponents": {"share": 0.25, "agents": ["heuristic"], "past": 1, "past_every": 7 * UPDATE},
            "evaluation": {"every": 10 * UPDATE, "games": 8, "opponent": "random"},
            "checkpoints": {"every": 3 * UPDATE, "keep": 3},
        }
        (folder / "job.yaml").write_text(json.dumps(config), "utf-8")
        with socket.create_server(("127.0.0.1", 0)) as free:
            meeting = f"--master-addr 127.0.0.1 --master-port {free.getsockname()[1]}"
        command = f"torchrun --nproc-per-node 2 --max-restarts 2 {meeting} --no-python schotten train job.yaml"
        self.command = [*command.split(), "--out", "run", "--auto-resume"]
        self.launcher = self._start()

    def _start(self) -> subprocess.Popen[bytes]:
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        settings = {"PATH": path, "TMPDIR": str(self.scratch), "GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
        with (self.folder / "log").open("ab") as log:
            return subprocess.Popen(self.command, cwd=self.folder, env=os.environ | settings, stdout=log, stderr=log)

    def processes(self) -> list[int]:
        """All that the command has started and that still live, whoever their parent is now."""
        found = []
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if f"TMPDIR={self.scratch}".encode() in (entry / "environ").read_bytes().split(b"\0"):
                    found.append(int(entry.name))
        return found

    def steps(self) -> list[int]:
        lines = (
            (self.run / "metrics.jsonl").read_bytes().split(b"\n") if (self.run / "metrics.jsonl").exists() else [b""]
        )
        return [json.loads(line)["step"] for line in lines[:-1]]

    def wait_until(self, condition: Callable[[], object], requeue: bool = True) -> None:
        """As a scheduler would, start the command again whenever it has failed."""
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                raise SystemExit(f"The run is stuck:\n{(self.folder / 'log').read_text('utf-8')[-3000:]}")
            if requeue and self.launcher.poll():
                self.launcher = self._start()
            time.sleep(0.02)

    def hit(self, rng: random.Random) -> str:
        self.wait_until(lambda: len(set(self.processes()) - {self.launcher.pid}) >= 2 and not self.launcher.poll())
        if starting := rng.random() < 0.25:
            time.sleep(rng.uniform(0, 3))
        else:
            goal = max(self.steps(), default=0) + rng.randint(2, 6) * UPDATE
            self.wait_until(lambda: max(self.steps(), default=0) >= goal)
            time.sleep(rng.uniform(0, 0.1))
        workers = sorted(set(self.processes()) - {self.launcher.pid})
        targets = {"torchrun": [self.launcher.pid], "one process": [rng.choice(workers)]}
        targets["all"] = [self.launcher.pid, *workers]
        name, number = rng.choice(list(targets)), rng.choice(SIGNALS)
        for process in targets[name]:
            with contextlib.suppress(ProcessLookupError):
                os.kill(process, number)
        self.wait_until(lambda: not set(targets[name]) & set(self.processes()), requeue=False)
        return f"{number.name} to {name}, {'in start-up' if starting else f'at step {max(self.steps()):,}'}"

    def finish(self) -> None:
        self.wait_until(lambda: self.launcher.poll() == 0)

    def outcome(self) -> dict[str, object]:
        """Each start has an events file of its own, and torchrun and torch keep folders of theirs."""
        files = sorted(path.name for path in self.run.iterdir() if not path.name.startswith("events."))
        checkpoints = {name: safetensors.numpy.load_file(self.run / name) for name in files if "safetensors" in name}
        del checkpoints["previous.safetensors"]  # its step depends on the last stop
        return {
            "files": files + [path.name for path in self.scratch.iterdir() if not path.name.startswith("torch")],
            "weights": {
                (name, key): part.tobytes() for name, each in checkpoints.items() for key, part in each.items()
            },
            "logged steps": self.steps(),
            "processes": self.processes(),
        }

    def close(self) -> None:
        for process in self.processes():
            with contextlib.suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--hits", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    arguments, outcomes = parser.parse_args(), []
    rng = random.Random(arguments.seed)
    with tempfile.TemporaryDirectory() as folder:
        for name, hits in (("unbroken", 0), ("broken", arguments.hits)):
            with contextlib.closing(Job(Path(folder, name), UPDATES_A_HIT * arguments.hits)) as job:
                for number in range(1, hits + 1):
                    print(f"{number:>2}: {job.hit(rng)}", flush=True)
                job.finish()
                outcomes.append(job.outcome())
        log = Path(folder, "broken", "log").read_text("utf-8")
    if differing := [key for key, value in outcomes[0].items() if outcomes[1][key] != value]:
        raise SystemExit(f"The run differs from the unbroken one in its {', '.join(differing)}:\n{log[-3000:]}")
    print(f"After {arguments.hits} hits: the unbroken run's weights and files, and no process left.")


if __name__ == "__main__":
    main()

"""Agents as users write them, to be named as `py:sample_agents:...`, and other things that evaluation tests share."""

import multiprocessing
import os
import signal
import sys
from pathlib import Path
from unittest import mock

import numpy as np

from schotten_env import observation_layout


class Lowest:
    def __init__(self, seed=0, **rules):
        self.seed, self.rules = seed, rules

    def act(self, obs):
        return np.flatnonzero(obs["action_mask"])[0]


class Remembering(Lowest):
    """Fails unless it follows one seat of one base game after each reset."""

    made = 0

    def __init__(self, seed=0, **rules):
        Remembering.made += 1
        self.layout = observation_layout()

    def reset(self):
        self.table = self.seat = None

    def act(self, obs):
        table, seat = (obs["observation"][self.layout[part].slice] for part in ("table", "i_opened"))
        if self.table is None:
            assert table.sum() <= 1
        else:
            assert (table >= self.table).all()
            assert seat == self.seat
        self.table, self.seat = table, seat
        return super().act(obs)


class Dicey(Lowest):
    def reset(self):
        self.rng = np.random.default_rng(self.seed)

    def act(self, obs):
        return self.rng.choice(np.flatnonzero(obs["action_mask"]))


class Passer(Lowest):
    def act(self, obs):
        return 486


class Crasher(Lowest):
    def act(self, obs):
        return 1 // 0


class Unsure(Lowest):
    def probabilities(self, obs):
        return 1 // 0


class Stumbling(Lowest):
    """At the observation in `trap.npy` it makes an `illegal` move, gives `nonsense`, will `raise`, or gets a signal."""

    def __init__(self, seed, argument, **rules):
        self.fault, self.trap = argument, np.load("trap.npy")

    def act(self, obs):
        if not np.array_equal(obs["observation"], self.trap):
            return super().act(obs)
        if self.fault.startswith("SIG"):
            signal.raise_signal(getattr(signal, self.fault))
        return {"illegal": 486, "nonsense": None}[self.fault]


class Chatty(Lowest):
    def act(self, obs):
        print("thinking")
        return super().act(obs)


class SignsIn(Lowest):
    """Leaves a file named after its process in the current folder."""

    def __init__(self, seed, **rules):
        Path(f"{os.getpid()}.pid").touch()


class Compiles(Lowest):
    """Gives the sign that comes when one of our functions has to be compiled."""

    def __init__(self, seed, **rules):
        from schotten_env.code_cache import CodeCache

        CodeCache.announce()


class DiesInWorkers(Lowest):
    def __init__(self, seed, **rules):
        if multiprocessing.parent_process():
            os._exit(1)


def nothing(seed, **rules):
    return None


def write_checkpoint(path, tactics=False, steps=0, **network):
    """An untrained network, whose weights follow from `steps`."""
    import torch

    from training.checkpoint import save_policy
    from training.config.schema import NetworkConfig
    from training.networks import build_policy

    config = NetworkConfig(**network)
    torch.manual_seed(steps)
    path.parent.mkdir(parents=True, exist_ok=True)
    save_policy(path, build_policy(config, tactics), steps=steps)
    return path


def schotten(capsys, *arguments):
    """Run the command line in this process. Returns its exit status, stdout and stderr."""
    from training.cli import main

    capsys.readouterr()
    with mock.patch.object(sys, "argv", ["schotten", *map(str, arguments)]):
        try:
            main()
        except SystemExit as stop:
            return stop.code, *capsys.readouterr()
    raise AssertionError("The command line always ends by exiting.")


def first_offered(prompt):
    """What a `TextAgent` may ask."""
    return f"I have looked at it.\nMove: {prompt.split('Legal moves: ')[1].splitlines()[0].split(', ')[0]}"


def forgetful_reader(seed, **rules):
    """It finds no words once it holds the red 9."""
    from schotten_env import TextAgent

    return TextAgent(lambda prompt: "Pardon?" if "R9@" in prompt.split("refused")[0] else first_offered(prompt))


class Logging(Lowest):
    """It leaves the flushing of its file to Python's exit."""

    file = None

    def act(self, obs):
        Logging.file = Logging.file or open(f"{os.getpid()}.log", "w")  # noqa: SIM115
        Logging.file.write(".")
        return super().act(obs)

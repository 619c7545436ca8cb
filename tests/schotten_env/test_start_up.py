"""Importing the package, tried in fresh processes."""

import multiprocessing

import pytest
from fresh_python import run


def test_playing_loads_no_torch_or_drawing_and_starts_no_threads(tmp_path):
    code = """
import os, sys, threading, numpy
def threads():
    return len(os.listdir("/proc/self/task")) if sys.platform == "linux" else threading.active_count()
before = threads()  # NumPy's linear algebra may have its own
import schotten_env
lazy = "numba" not in sys.modules
env = schotten_env.env()
env.reset()
env.step(env.last()[0]["action_mask"].argmax())
print(lazy, threads() - before, sorted({"torch", "training", "PIL", "matplotlib"} & set(sys.modules)))
"""
    assert run(code, tmp_path)[0] == "True 0 []"


@pytest.mark.parametrize(
    "method", [name for name in ("fork", "spawn") if name in multiprocessing.get_all_start_methods()]
)
def test_environments_work_in_child_processes(method, tmp_path):
    code = f"""
import gymnasium as gym
made = dict(id="schotten_env:SchottenTotten-v0", num_envs=1, opponent="random")
here = gym.make_vec(**made)
actions = here.reset(seed=0)[0]["action_mask"].argmax(axis=1)
there = gym.make_vec(**made, vectorization_mode="async", vector_kwargs={{"context": "{method}"}})
there.reset(seed=0)
print((here.step(actions)[0]["observation"] == there.step(actions)[0]["observation"]).all())
there.close()
"""
    assert run(code, tmp_path)[0] == "True"

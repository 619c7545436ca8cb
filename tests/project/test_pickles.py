"""What games and environments put into a pickle."""

import copy
import io
import pickle
import threading

import gymnasium as gym
import pytest
from moments import gym_trace, play_on
from sample_agents import write_checkpoint

import schotten_env
from schotten_env import BatchEnv, Game, Games, SchottenError

ID = "schotten_env:SchottenTotten-v0"
NAMES = ["noisy:0.3:heuristic", "random", "ismcts:2", "sample:champion", "search:1:champion"]


def started(env):
    env.reset(seed=0)
    return env


THINGS = {
    "Game": lambda: Game(0, start="small"),
    "SchottenTottenAEC": lambda: started(schotten_env.env(view="features", tactics=True)),
    "BatchEnv": lambda: started(BatchEnv(3, reward="stones", threads=2)),
    "SchottenTottenEnv": lambda: started(gym.make(ID, opponent="nash", start="small")),
    "SchottenTottenVectorEnv": lambda: started(gym.make_vec(ID, 8, opponent=NAMES)),
}


@pytest.mark.parametrize("name", THINGS)
def test_it_names_no_private_class_and_holds_no_engine_record(name):
    class Noting(pickle.Unpickler):
        def find_class(self, module, wanted):
            ours.extend([wanted] * module.startswith(("schotten_env", "training", "torch")))
            return super().find_class(module, wanted)

    ours, data = [], pickle.dumps(thing := THINGS[name]())
    assert play_on(Noting(io.BytesIO(data)).load()) == play_on(thing)
    assert set(ours) - {"Rules"} == {name, "restore"}
    assert f"V{Game(0).get_state().itemsize}".encode() not in data


def test_a_checkpoint_file_travels_in_the_pickle(tmp_path):
    path = write_checkpoint(tmp_path / "rival.safetensors")
    env = started(gym.make(ID, opponent=f"noisy:0.2:sample:{path}"))
    data = pickle.dumps(env)
    path.unlink()
    assert gym_trace(pickle.loads(pickle.dumps(pickle.loads(data))), 40) == gym_trace(env, 40)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
@pytest.mark.parametrize("name", ["Game", "BatchEnv", "SchottenTottenAEC"])
def test_a_users_own_attributes_are_copied_too(clone, name):
    thing = THINGS[name]()
    thing.notes = ["mine"]
    twin = clone(thing)
    thing.notes.clear()
    assert twin.notes == ["mine"]


class Locking:
    """The usual hooks of a subclass that holds what cannot be pickled."""

    def __getstate__(self):
        return {name: value for name, value in super().__getstate__().items() if name != "lock"}

    def __setstate__(self, attributes):
        vars(self).update(attributes, lock=threading.Lock())


class LockingGame(Locking, Game):
    pass


class LockingBatch(Locking, BatchEnv):
    pass


@pytest.mark.parametrize("make", [LockingGame, LockingBatch])
def test_a_subclass_may_have_hooks_of_its_own(make):
    thing = make(2)
    thing.lock = threading.Lock()
    assert play_on(pickle.loads(pickle.dumps(thing))) == play_on(copy.deepcopy(thing)) == play_on(thing)


def test_a_newer_version_is_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("schotten_env.pickles.VERSION", 99)
        newer = [pickle.dumps(thing) for thing in (Game(0), Games(1), BatchEnv(1))]
    for data in newer:
        with pytest.raises(SchottenError, match="format version 99"):
            pickle.loads(data)

"""What games and environments put into a pickle."""

import copy
import io
import pickle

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
def test_it_names_no_class_of_ours_but_its_own_and_holds_no_engine_record(name):
    class Noting(pickle.Unpickler):
        def find_class(self, module, wanted):
            ours.extend([wanted] * module.startswith(("schotten_env", "training", "torch")))
            return super().find_class(module, wanted)

    ours, data = [], pickle.dumps(thing := THINGS[name]())
    assert play_on(Noting(io.BytesIO(data)).load()) == play_on(thing)
    assert ours == [name]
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


@pytest.mark.parametrize("thing", [Game(0), Games(1), BatchEnv(1)], ids=lambda thing: type(thing).__name__)
def test_a_newer_version_is_refused(thing):
    with pytest.raises(SchottenError, match="format version 99"):
        thing.__setstate__((99, *thing.__getstate__()[1:]))

"""`threads=` changes nothing but the time."""

import contextlib
import gc
import multiprocessing
import pickle
import threading

import gymnasium as gym
import numpy as np
import pytest
from moments import picks, plain

from schotten_env import BatchEnv, FeatureAgent, Game, IllegalMove, SchottenError
from schotten_env.core import stepping

ID = "schotten_env:SchottenTotten-v0"


def ours():
    return [thread for thread in threading.enumerate() if thread.name.startswith("schotten_")]


def first(answer):
    return answer[0] if isinstance(answer, tuple) else answer


def steps(env, obs, count):
    trace = []
    for turn in range(count):
        masks = obs["action_mask"]
        answer = env.step(picks(masks, turn) if len(masks) < 500 else masks.argmax(1))
        obs = answer[0]
        trace.append(hash(pickle.dumps(plain(answer))))
    return trace


KINDS = {
    "features": lambda threads: BatchEnv(101, view="features", tactics=True, reward="stones", threads=threads),
    "cards": lambda threads: BatchEnv(3100, threads=threads),
    "champion": lambda threads: gym.make_vec(ID, 75, opponent="champion", threads=threads),
    "a mix": lambda threads: gym.make_vec(
        ID, 160, opponent=["heuristic", "sample:champion"], view="features", tactics=True, threads=threads
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_any_number_gives_the_same_and_leaves_no_thread_behind(kind):
    traces = []
    for threads in (1, 2, 3):
        with contextlib.closing(KINDS[kind](threads)) as env:
            traces.append(steps(env, first(env.reset(seed=0)), 30 if kind == "champion" else 60))
            assert min(threads - 1, 1) <= len(ours()) <= threads - 1
        assert ours() == []
    assert traces[0] == traces[1] == traces[2]


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.parametrize("kind", ["features", "champion"])
def test_it_goes_on_in_a_pickle_and_in_a_fork(kind):
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    with contextlib.closing(KINDS[kind](2)) as env:
        obs = first(env.reset(seed=0))
        fork = context.Process(target=lambda: sender.send(steps(env, obs, 3)), daemon=True)
        fork.start()
        with contextlib.closing(pickle.loads(pickle.dumps(env))) as twin:
            assert receiver.poll(120)
            assert receiver.recv() == steps(twin, obs, 3) == steps(env, obs, 3)
            assert len(ours()) == 2


def test_an_illegal_action_in_one_threads_part_changes_no_game():
    with contextlib.closing(BatchEnv(2100, seed=0, threads=2)) as env:
        actions, before = env.reset()["action_mask"].argmax(1), env.state()
        actions[2000] = -1
        with pytest.raises(IllegalMove, match="in game 2000"):
            env.step(actions)
        assert np.array_equal(env.state(), before)


def test_threads_end_at_each_close_and_with_their_environment_and_cannot_be_assigned():
    envs = gym.make_vec(ID, 100, view="features", threads=2)
    for _ in range(2):
        envs.reset(seed=0)
        envs.close()
        assert ours() == []
    with pytest.raises(SchottenError, match="'threads' cannot be changed"):
        envs.threads = 4
    batch = KINDS["cards"](2)
    batch.step(batch.reset()["action_mask"].argmax(1))
    [thread] = ours()
    del batch
    gc.collect()
    thread.join(60)
    assert ours() == []


def test_any_entry_but_zero_in_a_mask_allows_its_move_in_the_feature_view():
    obs, agent = Game(0).observe(0), FeatureAgent(lambda obs: obs["action_mask"].argmax(1))
    assert agent.act(obs | {"action_mask": -obs["action_mask"]}) == agent.act(obs)


def test_a_users_agent_is_called_from_the_users_thread():
    class Opponent:
        def act(self, obs):
            callers.add(threading.current_thread())
            return int(obs["action_mask"].argmax())

    callers = set()
    with contextlib.closing(gym.make_vec(ID, 100, opponent=Opponent(), view="features", threads=2)) as env:
        steps(env, env.reset(seed=0)[0], 2)
    assert callers == {threading.current_thread()}


@pytest.mark.parametrize("threads", [0, 1.5, True, 1000])
def test_a_bad_number_is_refused(threads):
    with pytest.raises(SchottenError, match="'threads' must be a whole number from 1 to 256"):
        BatchEnv(2, threads=threads)


@pytest.mark.parametrize("kind", ["features", "champion"])
def test_after_ctrl_c_in_a_step_the_next_one_asks_for_a_reset(kind, monkeypatch):
    def interrupted(*arguments):
        real(*arguments)
        raise KeyboardInterrupt

    env, real = KINDS[kind](2), stepping.step_games
    obs = first(env.reset(seed=0))
    with monkeypatch.context() as patch:
        patch.setattr(stepping, "step_games", interrupted)
        with pytest.raises(KeyboardInterrupt):
            steps(env, obs, 1)
    with pytest.raises(SchottenError, match=r"interrupted\. Call reset"):
        steps(env, obs, 1)
    fresh = KINDS[kind](1)
    assert steps(env, first(env.reset(seed=0)), 3) == steps(fresh, first(fresh.reset(seed=0)), 3)
    env.close()

"""The environments' speed against their peers, on one core; how it scales with the batch and threads; start-up time.

    python benchmarks/environments.py [--seconds 4] [--only peers opponents games scaling threads start-up]

Needs the `benchmarks` extra. Every environment replays random legal actions that were chosen beforehand, so nobody
pays for choosing them. Each builds an observation and a mask at every step, and restarts its finished games.
"""

import argparse
import functools
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
import pettingzoo
from timing import all_cores, print_table, race, use_one_core

import schotten_env

AEC_STEPS = GYM_STEPS = 1000
BATCH_GAMES = 1024
BATCH_STEPS = 150  # more than two whole games
VECTOR_STEPS = 30  # more than a whole game
SEARCH_GAMES = 4096
SCALING_GAMES = (100, 1000, 10_000)
FIRST_STEP = """
import schotten_env
env = schotten_env.env()
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())
"""


def random_actions(masks: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    games, actions = np.divmod(np.flatnonzero(masks != 0), masks.shape[1])
    counts = np.bincount(games, minlength=len(masks))
    return actions[counts.cumsum() - 1 - generator.integers(counts)]


def aec_runner(env: Any) -> Callable[[], int]:
    generator = np.random.default_rng(0)
    games: list[list[int | None]] = []
    while sum(map(len, games)) < AEC_STEPS:
        env.reset(seed=len(games))
        games.append([])
        for _ in env.agent_iter():
            obs, _, terminated, _, _ = env.last()
            games[-1].append(None if terminated else int(random_actions(obs["action_mask"][None], generator)[0]))
            env.step(games[-1][-1])

    def run() -> int:
        for seed, actions in enumerate(games):
            env.reset(seed=seed)
            for action in actions:
                env.last()
                env.step(action)
        return sum(map(len, games))

    return run


def gym_runner(name: str, steps: int = GYM_STEPS, **options: Any) -> Callable[[], int]:
    generator, env = np.random.default_rng(0), gym.make(name, **options)
    obs, script = env.reset(seed=0)[0], []
    for _ in range(steps):
        mask = obs["action_mask"] if isinstance(obs, dict) else np.ones(env.action_space.n)
        script.append(int(random_actions(mask[None], generator)[0]))
        obs, _, terminated, truncated, _ = env.step(script[-1])
        if terminated or truncated:
            obs = env.reset()[0]

    def run() -> int:
        env.reset(seed=0)
        for action in script:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return steps

    return run


def positions(games: int) -> dict[str, np.ndarray]:
    """Stacked observations from every stage of the heuristic's games."""
    env, bot, seen = schotten_env.BatchEnv(games // 48 + 1, seed=0), schotten_env.make_bot("heuristic"), []
    for _ in range(48):
        seen.append(env.observe())
        env.step(bot.act_batch(seen[-1]))
    return {key: np.concatenate([obs[key] for obs in seen])[:games] for key in seen[0]}


def batch_runner(games: int, **rules: Any) -> Callable[[], int]:
    generator = np.random.default_rng(0)
    env = schotten_env.BatchEnv(games, seed=0, **rules)
    obs, script = env.reset(), []
    for _ in range(BATCH_STEPS):
        script.append(random_actions(obs["action_mask"], generator))
        obs = env.step(script[-1])[0]

    def run() -> int:
        obs = env.reset(seed=0)
        for actions in script:
            obs = env.step(actions)[0]  # held, as a user would, while the next is built
        return len(obs["observation"]) * len(script)

    return run


def pgx_runner(games: int) -> Callable[[], int]:
    import jax
    import pgx
    from pgx.experimental import auto_reset

    generator = np.random.default_rng(0)
    env = pgx.make("connect_four")
    init, step = jax.jit(jax.vmap(env.init)), jax.jit(jax.vmap(auto_reset(env.step, env.init)))
    first_keys, *keys = jax.random.split(jax.random.PRNGKey(0), (BATCH_STEPS + 1, games))
    state, script = init(first_keys), []
    for step_keys in keys:
        script.append(jax.numpy.asarray(random_actions(np.asarray(state.legal_action_mask), generator)))
        state = step(state, script[-1], step_keys)

    def run() -> int:
        state = init(first_keys)
        for actions, step_keys in zip(script, keys, strict=True):
            state = step(state, actions, step_keys)
        jax.block_until_ready(state)
        return games * len(script)

    return run


def compare_with_peers(seconds: float) -> None:
    aec = {
        "peer": aec_runner(pettingzoo.make("aec", "classic/connect_four-v3")),
        "base": aec_runner(schotten_env.env()),
        "tactic": aec_runner(schotten_env.env(tactics=True)),
    }
    batch = {
        "peer": pgx_runner(BATCH_GAMES),
        "base": batch_runner(BATCH_GAMES),
        "tactic": batch_runner(BATCH_GAMES, tactics=True),
    }
    rows = []
    for name, peer, runners in (("AEC", "PettingZoo", aec), (f"`BatchEnv`, {BATCH_GAMES:,} games", "Pgx", batch)):
        speeds = race(runners, seconds)
        for game in ("base", "tactic"):
            ours, theirs = speeds[game], speeds["peer"]
            figures = [f"{ours:,.0f}", f"{peer} `connect_four`", f"{theirs:,.0f}", f"{ours / theirs:.2f}x"]
            rows.append([f"{name}, {game} game", *figures])
    print_table(["Environment", "Steps a second", "Peer", "Its steps a second", "Ratio"], rows)


def compare_opponents(seconds: float) -> None:
    steps = {"random": GYM_STEPS, "heuristic": GYM_STEPS, "champion-v2": GYM_STEPS // 10}
    ours = {name: gym_runner("SchottenTotten-v0", count, opponent=name) for name, count in steps.items()}
    speeds = race({"peer": gym_runner("CartPole-v1"), **ours}, seconds)
    peer = speeds.pop("peer")
    rows = [[f"`{name}`", f"{speed:,.0f}", f"{peer:,.0f}", f"{speed / peer:.2f}x"] for name, speed in speeds.items()]
    print_table(["Opponent in `gym.make`", "Steps a second", "CartPole-v1's", "Ratio"], rows)


def compare_with_single_games(seconds: float) -> None:
    """One step of a search, twenty moves into each game: copy, determinize, step and observe."""
    generator, games = np.random.default_rng(0), schotten_env.Games(SEARCH_GAMES, seed=0)
    for _ in range(21):
        start, actions = games.copy(), random_actions(games.observe()["action_mask"], generator)
        games.step(actions)
    singles = list(zip(start, actions.tolist(), strict=True))

    def together() -> int:
        worlds = start.copy().determinize(seed=1)
        worlds.step(actions)
        return len(worlds.observe()["observation"])

    def one_by_one() -> int:
        seen = []
        for seed, (game, action) in enumerate(singles):
            world = game.copy().determinize(game.to_move, seed)
            if not world.is_over:
                world.play(action)
            seen.append(world.observe(world.to_move)["observation"])
        return len(seen)

    ours, loop = race({"Games": together, "Game": one_by_one}, seconds).values()
    row = [f"{SEARCH_GAMES:,}", f"{ours:,.0f}", f"{loop:,.0f}", f"{ours / loop:.1f}x"]
    print_table(["Games", "`Games`, a second", "A loop over `Game`", "Ratio"], [row])


def vector_runner(games: int, **options: Any) -> Callable[[], int]:
    generator, envs = np.random.default_rng(0), gym.make_vec("SchottenTotten-v0", games, **options)
    obs, script = envs.reset(seed=0)[0], []
    for _ in range(VECTOR_STEPS):
        script.append(random_actions(obs["action_mask"], generator))
        obs = envs.step(script[-1])[0]

    def run() -> int:
        envs.reset(seed=0)
        for actions in script:
            envs.step(actions)
        return games * len(script)

    return run


def show_threads(seconds: float) -> None:
    works: dict[str, Callable[..., Callable[[], int]]] = {
        "`BatchEnv`, 256 games, feature view": functools.partial(batch_runner, 256, view="features"),
        "`BatchEnv`, 16,384 games": functools.partial(batch_runner, 16_384),
        "`gym.make_vec`, 256 games against `champion-v2`": functools.partial(
            vector_runner, 256, opponent="champion-v2"
        ),
        "`gym.make_vec`, 256 games against `heuristic`": functools.partial(vector_runner, 256, opponent="heuristic"),
    }
    rows = []
    with all_cores():
        for name, make in works.items():
            one, two = race({"one": make(threads=1), "two": make(threads=2)}, seconds).values()
            rows.append([name, f"{one:,.0f}", f"{two:,.0f}", f"{two / one:.2f}x"])
    print_table(["Environment", "Steps a second", "With `threads=2`", "Ratio"], rows)


def show_scaling(seconds: float) -> None:
    speeds = race({str(games): batch_runner(games) for games in SCALING_GAMES}, seconds)
    rows = []
    for games in SCALING_GAMES:
        tracemalloc.start()
        env = schotten_env.BatchEnv(games, seed=0)
        obs = env.reset()
        env.step(obs["action_mask"].argmax(axis=1))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        speed = speeds[str(games)]
        rows.append([f"{games:,}", f"{speed:,.0f}", f"{1000 * games / speed:.3f} ms", f"{peak / 1e6:.2f} MB"])
    print_table(["Games in the batch", "Steps a second", "Time a call", "Peak memory"], rows)


def show_start_up(_seconds: float) -> None:
    with tempfile.TemporaryDirectory() as empty_cache:
        times = []
        for _ in range(4):
            start = time.perf_counter()
            settings = {**os.environ, "NUMBA_CACHE_DIR": empty_cache}
            subprocess.run([sys.executable, "-c", FIRST_STEP], env=settings, check=True, capture_output=True)
            times.append(time.perf_counter() - start)
    rows = [["The very first run", f"{times[0]:.1f} s"], ["Later runs", f"{min(times[1:]):.2f} s"]]
    print_table(["From starting Python to a first step", "Time"], rows)


def main() -> None:
    tables = {
        "peers": compare_with_peers,
        "opponents": compare_opponents,
        "games": compare_with_single_games,
        "scaling": show_scaling,
        "threads": show_threads,
        "start-up": show_start_up,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=4, help="how long each comparison is timed")
    parser.add_argument("--only", nargs="+", choices=tables, default=list(tables), help="which tables to print")
    arguments = parser.parse_args()
    print(use_one_core(), end="\n\n")
    for name in arguments.only:
        tables[name](arguments.seconds)


if __name__ == "__main__":
    main()

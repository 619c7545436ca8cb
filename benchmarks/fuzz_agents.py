"""Feed damaged observations and masks to every kind of agent, with Numba's bounds checks on.

    python benchmarks/fuzz_agents.py [--cases 1000000] [--seed 0]

An agent must raise `SchottenError`, or else the case must be a real position, by the position reader's judgement, and
the answer a legal move in it. Most cases are real observations with a small change, since those get the furthest.
"""

import os

os.environ["NUMBA_BOUNDSCHECK"] = "1"  # before Numba is loaded

import argparse
import collections
import faulthandler
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

import schotten_env
import training
from schotten_env.bots.base import real_positions
from schotten_env.bots.endgame import NO_ACTION, solve_endgames
from schotten_env.core.states import rules_in
from schotten_env.core.worlds import some_world
from schotten_env.engine.layout import AT

AGENTS = ("random", "heuristic", "ismcts:3", "noisy:0.5:heuristic", "champion", "sample:champion", "search:1:champion")
BATCH = 64
HANG_SECONDS = 600  # for one batch, the first of which compiles

Case = dict[str, np.ndarray]
Player = Callable[[Case], np.ndarray]


def real_observations(tactics: bool, seed: int) -> Iterator[Case]:
    batch = schotten_env.BatchEnv(8, seed=seed, tactics=tactics, expert=True, rounds=2)
    bot = schotten_env.make_bot("noisy:0.7:heuristic", seed)
    while True:
        obs = batch.observe()
        yield from ({key: rows[game].copy() for key, rows in obs.items()} for game in range(8))
        batch.step(bot.act_batch(obs))


def damaged(case: Case, other: Case, parts: list[Any], rng: np.random.Generator) -> Case:
    array, mask = case["observation"], case["action_mask"]
    for _ in range(rng.choice([1, 1, 2, 3, 8])):
        part = parts[rng.integers(len(parts))]
        entries = array[part.slice]
        match rng.integers(16):
            case 0 | 1 | 2 | 3:
                entries[rng.integers(len(entries))] = rng.integers(part.high + 1)
            case 4:
                entries[rng.integers(len(entries))] = rng.integers(-128, 128)
            case 5 | 6:  # something moves within its part
                entries[[entries.argmax(), rng.integers(len(entries))]] = 0, max(entries.max(), 1)
            case 7 | 8:
                entries[:] = other["observation"][part.slice]
            case 9:
                entries[:] = rng.integers(part.high + 1, size=len(entries))
            case 10:
                rng.shuffle(entries)
            case 11:
                mask[rng.integers(len(mask))] = rng.integers(-2, 3)
            case 12:
                mask[:] = [other["action_mask"], 1, 0, mask * rng.integers(2, size=len(mask))][rng.integers(4)]
            case 13:  # a sample of the space
                array[:] = np.concatenate([rng.integers(each.high + 1, size=each.shape).ravel() for each in parts])
            case 14:
                array[:] = rng.choice([0, 1, -1, 127])
            case _:
                scale = rng.choice([1, 1, 0.5, 256, np.nan, np.inf])
                with np.errstate(all="ignore"):
                    return {"observation": array * scale, "action_mask": mask.astype(rng.choice(["?", "f4", "u8"]))}
    return case


def game_behind(observation: np.ndarray) -> schotten_env.Game:
    """The game in which player 0 has this observation. It raises unless the position reader accepts that game."""
    world = some_world(observation)
    game = schotten_env.Game.from_dict(schotten_env.Game.from_state(world, rules_in(world[0])).to_dict())
    assert np.array_equal(game.observe(0)["observation"], observation)
    return game


def players(tactics: bool) -> dict[str, Player]:
    def solver(obs: Case) -> np.ndarray:
        return solve_endgames(real_positions(obs["observation"], np.zeros_like(obs["action_mask"]))[0], 200)[0]

    by_features = schotten_env.FeatureAgent(lambda obs: obs["action_mask"].argmax(1), tactics=tactics)
    agents = {name: training.load_agent(name, tactics=tactics) for name in AGENTS} | {"FeatureAgent": by_features}
    return {name: agent.act_batch for name, agent in agents.items()} | {"solver": solver}


def ask(player: Player, cases: list[Case]) -> list[int]:
    """An action for each case, or `NO_ACTION` for one that is refused. A refused batch is asked again in halves."""
    try:
        return player({key: np.stack([case[key] for case in cases]) for key in cases[0]}).tolist()
    except schotten_env.SchottenError:
        half = len(cases) // 2
        return ask(player, cases[:half]) + ask(player, cases[half:]) if half else [NO_ACTION]


def batches(cases: Iterable[Case], cheapest: Player) -> Iterator[list[Case]]:
    """Cases that look valid go together, which makes search many times faster. The others go alone."""
    valid = []
    for case in cases:
        if ask(cheapest, [case]) == [NO_ACTION]:
            yield [case]
        else:
            valid.append(case)
        if len(valid) == BATCH:
            yield valid
            valid = []
    yield from ([case] for case in valid)


def fuzz(cases: int, seed: int) -> collections.Counter[str]:
    """How many cases each agent answered. Exits at the first wrong answer."""
    answered: collections.Counter[str] = collections.Counter()
    for tactics in (False, True):
        rng, real, asked = np.random.default_rng(seed), real_observations(tactics, seed), players(tactics)
        parts = list(schotten_env.observation_layout(tactics=tactics).values())
        made = (damaged(next(real), next(real), parts, rng) for _ in range(cases // 2))
        for batch in batches(made, asked["random"]):
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            actions = np.array([ask(player, batch) for player in asked.values()]).T
            for case, row in zip(batch, actions.tolist(), strict=True):
                answers = {name: action for name, action in zip(asked, row, strict=True) if action != NO_ACTION}
                check(case, answers)
                answered.update(answers.keys())
    faulthandler.cancel_dump_traceback_later()
    return answered


def check(case: Case, answers: dict[str, int]) -> None:
    finished = case["observation"][AT.game_over] == 1 and not case["action_mask"].any()
    if not answers or (finished and not any(answers.values())):  # a finished game's row in a batch gets 0
        return
    game = game_behind(case["observation"])
    legal = game.legal_actions()
    for name, action in answers.items():
        if action not in legal or not (name == "solver" or case["action_mask"][action]):
            raise SystemExit(f"{name} chose the illegal action {action} in {game.to_dict()}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cases", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", ".* is empty although")
    answered = fuzz(arguments.cases, arguments.seed)
    print(f"{arguments.cases:,} cases with no fault. Answered with a legal move, and otherwise refused:")
    print("\n".join(f"{name}: {count:,}" for name, count in answered.items()))


if __name__ == "__main__":
    main()

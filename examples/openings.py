"""What an agent shows about the game: how the first player scores in self-play, and which stones it opens on.

python examples/openings.py champion --games 10000
"""

import argparse
import collections
import math
from typing import Any

import numpy as np

import schotten_env
import training

Z95 = 1.96


def self_play(agent: Any, games: int, seed: int, tactics: bool) -> tuple[list[str], np.ndarray]:
    """The first move of each game, and the first player's score in it. Every game has its own deal."""
    batch = schotten_env.BatchEnv(games, seed=seed, tactics=tactics)
    obs = batch.reset()
    scores = np.full(games, np.nan)
    first_moves: list[str] = []
    while np.isnan(scores).any():
        actions = agent.act_batch(obs)
        first_moves = first_moves or [schotten_env.move_text(action) for action in actions]
        obs, rewards, done, _ = batch.step(actions)
        ended = done & np.isnan(scores)  # a finished game restarts; counting those too would favour short games
        scores[ended] = (rewards[ended, 0] + 1) / 2
    return first_moves, scores


def interval(scores: np.ndarray) -> tuple[float, float]:
    """Agresti and Coull's 95% interval: the usual one, after adding two wins and two losses."""
    padded = np.concatenate([scores, [0, 0, 1, 1]])
    reach = Z95 * padded.std() / math.sqrt(len(padded))
    return max(0.0, padded.mean() - reach), min(1.0, padded.mean() + reach)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", nargs="?", default="champion")
    parser.add_argument("--games", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tactics", action="store_true")
    options = parser.parse_args(arguments)
    agent = training.load_agent(options.agent, seed=options.seed, tactics=options.tactics)
    first_moves, scores = self_play(agent, options.games, options.seed, options.tactics)
    low, high = interval(scores)
    print(f"First player's score in {len(scores):,} games: {scores.mean():.1%} (95% interval {low:.1%} to {high:.1%})")
    openings = collections.Counter(move.partition("@")[2] for move in first_moves)
    for stone in "123456789":
        share = openings[stone] / len(first_moves)
        print(f"Opens on stone {stone}: {share:6.1%} {'#' * round(50 * share)}")


if __name__ == "__main__":
    main()

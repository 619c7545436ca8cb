"""Whole games for the tests of records, pictures and the terminal."""

import random

from schotten_env.game import Game
from schotten_env.records import Record


def random_record(seed=0, players=("Ada", "Bo"), **rules):
    """A whole game of random moves."""
    game, rng, moves = Game(seed=seed, **rules), random.Random(seed), []
    while not game.is_over:
        moves.append(rng.choice(game.legal_moves()))
        game.play(moves[-1])
    return Record(game.rules, seed, players, moves)

"""Small endgames, solved by the referee with plain minimax, for testing anything that searches."""

import dataclasses
import itertools
import pickle
import random

from referee import Referee

from schotten_env import Game

MOST_POSITIONS = 600  # that the referee will visit for one endgame


@dataclasses.dataclass
class SolvedEndgame:
    game: Game
    outcomes: dict  # each legal move's text -> +1, 0 or -1 for the mover, under best play by both

    @property
    def outcome(self):
        return max(self.outcomes.values())

    @property
    def best_moves(self):
        return {move for move, outcome in self.outcomes.items() if outcome == self.outcome}


def forced_wins(count, seed=0, **rules):
    """`count` endgames in which the mover can force a win, though not in one move, and can also throw it away."""
    wins = (
        solved
        for solved in solved_endgames(seed, **rules)
        if set(solved.outcomes.values()) >= {1, -1} and not any(_ends_game(solved.game, m) for m in solved.best_moves)
    )
    return itertools.islice(wins, count)


def solved_endgames(seed=0, **rules):
    """Without end: positions from random games, with both decks empty and a few turns left."""
    dice = random.Random(seed)
    while True:
        turns = list(late_turns(dice, **rules))
        solved = solve(dice.choice(turns[-6:-2])) if len(turns) > 2 else None
        if solved:
            yield solved


def late_turns(dice, **rules):
    """The start of each turn of one random game, in its last round, once both decks are empty."""
    game = Game(seed=dice.randrange(2**32), **rules)
    state = game._states[0]
    while not game.is_over:
        if game.phase == "play" and not state["deck_sizes"].any() and state["rounds_played"] == game.rules.rounds - 1:
            yield game.copy()
        game.play(dice.choice(game.legal_moves()))


def solve(game):
    """The game, at the start of a turn, with the outcome of each move. None if that is too much work."""
    referee, budget = Referee(game.to_dict()), iter(range(MOST_POSITIONS))
    try:
        outcomes = {move: _outcome(referee, move, game.to_move, budget) for move in game.legal_moves()}
    except StopIteration:
        return None
    return SolvedEndgame(game, outcomes)


def _outcome(referee, move, player, budget):
    next(budget)
    referee = pickle.loads(pickle.dumps(referee))
    referee.play(move)
    if referee.phase in ("over", "deal"):
        winner = referee.winner if referee.is_over else referee.round_winner
        return 0 if winner is None else 1 if winner == player else -1
    sign, best = 1 if referee.to_move == player else -1, -1
    for reply in sorted(referee.legal_moves()):
        best = max(best, sign * _outcome(referee, reply, player, budget))
        if best == 1:
            break
    return sign * best


def _ends_game(game, move):
    after = game.copy()
    after.play(move)
    return after.is_over

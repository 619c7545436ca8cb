"""Games and positions for the tests of records, pictures and the terminal."""

import random

from schotten_env.game import Game
from schotten_env.notation import CARD_NAMES
from schotten_env.records import Record

CLAN_CARDS = CARD_NAMES[:54]
TACTIC_CARDS = ("JOKER", *CARD_NAMES[54:])


def random_record(seed=0, players=("Ada", "Bo"), **rules):
    """A whole game of random moves."""
    game, luck, moves = Game(seed=seed, **rules), random.Random(seed), []
    while not game.is_over:
        moves.append(luck.choice(game.legal_moves()))
        game.play(moves[-1])
    return Record(game.rules, seed, players, moves)


def puzzle(mine="", theirs="", hand="", modes=(), first_complete=None, rest="clan_deck"):
    """A tactic game with cards on stone 1 alone, and player 0 to move. The other clan cards lie in `rest`."""
    used = f"{mine} {theirs} {hand}".split() + list(modes)
    tactic_deck = list(TACTIC_CARDS)
    for card in set(used) & set(TACTIC_CARDS):
        tactic_deck.remove(card)
    stone = {"sides": [mine.split(), theirs.split()], "modes": list(modes), "owner": None}
    empty = {"sides": [[], []], "modes": [], "owner": None, "first_complete": None}
    position = {"rules": {"tactics": True}, "to_move": 0, "hands": [hand.split(), []], "tactic_deck": tactic_deck}
    position |= {"clan_deck": [], "discard": [], rest: [card for card in CLAN_CARDS if card not in used]}
    return Game.from_dict(position | {"stones": [stone | {"first_complete": first_complete}] + [empty] * 8})

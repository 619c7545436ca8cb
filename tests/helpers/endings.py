"""Starts so small that every deal of them can be played out through `Game`, and a best response found that way."""

import collections
import copy
import itertools
import random
import warnings

import numpy as np
from referee_formations import CLAN, TACTICS

from schotten_env import Game
from schotten_env.rendering.scene import public_move


def ending(seed, tactic_cards=(), clan_cards=5, **rules):
    """Stone 5 decides. Each side of it needs one or two cards, and each player holds two unknown ones."""
    dice = random.Random(seed)
    cards = dice.sample([card for card in CLAN if card[0] in "RGB" and card[1] in "34567"], clan_cards + 4)
    sides = [[cards.pop() for _ in range(dice.choice([1, 2]))] for _ in range(2)]
    in_play = [*cards[:clan_cards], *tactic_cards, *sides[0], *sides[1]]
    everything = collections.Counter([*CLAN, *TACTICS] if tactic_cards else CLAN)
    spent = len(TACTICS) - len(tactic_cards) if tactic_cards else 0
    return {
        "tactics_played": [spent // 2, spent - spent // 2],
        "joker_played": [bool(spent) and "JOKER" not in tactic_cards] * 2,
        "rules": {"tactics": bool(tactic_cards), **rules},
        "to_move": seed % 2,
        "hands": [["?", "?T" if len(tactic_cards) > 1 + player else "?"] for player in range(2)],
        "stones": [{"sides": sides if owner is None else [[], []], "owner": owner} for owner in OWNERS],
        "discard": list((everything - collections.Counter(in_play)).elements()),
    }


OWNERS = (0, 1, 0, 1, None, 0, 1, 0, 1)
ENDINGS = {
    "base": ending(1),
    "second to move": ending(3),
    "expert": ending(2, expert=True),
    "last round": ending(4, rounds=2) | {"rounds_played": 1, "points": [5, 4]},
    "jokers": ending(3, ["JOKER", "JOKER", "SPY"], 3),
    "recruiter": ending(6, ["RECRUITER", "SPY"], 3),
    "ruses": ending(7, ["BANSHEE", "TRAITOR"], 3),
}
NEEDS_MEMORY = ending(2, ["RECRUITER", "SPY"], 4)


def every_deal(start):
    """Equally likely games, for a start whose cards in hands and decks are all unknown."""
    written, games = Game(0, start=start).to_dict(), []
    piles = [*written["hands"], written["clan_deck"], written.get("tactic_deck", [])]
    kinds = ([card for pile in piles for card in pile if (card in TACTICS) == tactic] for tactic in (False, True))
    for orders in itertools.product(*map(itertools.permutations, kinds)):
        left = [*map(list, orders)]
        first, second, clan, tactic = ([left[card in TACTICS].pop() for card in pile] for pile in piles)
        games.append((tuple(sorted(first)), tuple(sorted(second)), tuple(clan), tuple(tactic)))
    with warnings.catch_warnings(action="ignore"):
        return [
            (
                Game.from_dict(
                    written | {"hands": [*map(list, deal[:2])], "clan_deck": [*deal[2]], "tactic_deck": [*deal[3]]}
                ),
                count / len(games),
            )
            for deal, count in collections.Counter(games).items()
        ]


def best_response_value(worlds, seat, probabilities):
    """`worlds` are games with their chances, which `seat` could not tell apart before the last move."""
    alike, total = collections.defaultdict(list), 0
    for game, chance in worlds:
        if game.is_over:
            total += chance * {seat: 1, None: 0, 1 - seat: -1}[game.winner]
        else:
            alike[game.observe(seat)["observation"].tobytes(), public_move(game.last_move or "")].append((game, chance))
    for group in alike.values():
        if group[0][0].to_move == seat:
            options = (
                [(after(game, action), chance) for game, chance in group] for action in group[0][0].legal_actions()
            )
            total += max(best_response_value(option, seat, probabilities) for option in options)
        else:
            rows = [game.observe(1 - seat) for game, _ in group]
            policy = probabilities({key: np.stack([row[key] for row in rows]) for key in rows[0]})
            moved = [
                (after(group[row][0], action), group[row][1] * policy[row, action])
                for row, action in np.argwhere(policy)
            ]
            total += best_response_value(moved, seat, probabilities)
    return total


def after(game, action):
    game = copy.copy(game)
    game.play(action)
    return game

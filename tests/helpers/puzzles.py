"""Positions in the game's own notation, for tests."""

import collections
import warnings

from referee_formations import CLAN, MODES, TACTICS

from schotten_env import Game


def position(hand="", their_hand="", *, clan_deck=None, tactic_deck="", discard="", owners=None, first=None, **more):
    """A game with player 0 to move. `stone_3=("R1 R2", "G4")` gives both sides, and a third text the modes.

    Clan cards not named fill the deck, or are discarded if `clan_deck` is given; tactic cards not named are discarded.
    `owners` and `first` map stone numbers to players; of two complete sides, mine was first unless `first` says not.
    Other keywords are rule options. Naming any tactic card turns `tactics` on.
    """
    stones = [
        _stone(number, more.pop(f"stone_{number}", ("", "")), owners or {}, first or {}) for number in range(1, 10)
    ]
    hands, clan, tactic, out = (
        [hand.split(), their_hand.split()],
        (clan_deck or "").split(),
        tactic_deck.split(),
        discard.split(),
    )
    piles = [*hands, clan, tactic, out, *(pile for stone in stones for pile in [*stone["sides"], stone["modes"]])]
    named = collections.Counter(card for pile in piles for card in pile)
    rules = {"tactics": any(card in named for card in TACTICS)} | more
    (clan if clan_deck is None else out).extend(card for card in CLAN if card not in named)
    if rules["tactics"]:
        out.extend((collections.Counter(TACTICS) - named).elements())
    piles = {"hands": hands, "clan_deck": clan, "tactic_deck": tactic, "discard": out}
    with warnings.catch_warnings(action="ignore"):  # of slips, which are meant here
        return Game.from_dict({"rules": rules, "to_move": 0, "stones": stones, **piles})


def _stone(number, texts, owners, first):
    mine, theirs, modes = (text.split() for text in [*texts, ""][:3])
    complete = [player for player, side in enumerate([mine, theirs]) if len(side) == 3 + ("MUD" in modes)]
    earliest = first.get(number, complete[0] if complete else None)
    return {"sides": [mine, theirs], "modes": modes, "owner": owners.get(number), "first_complete": earliest}


def as_seen_by(game, player):
    """The position as that player could write it down."""
    written = game.to_dict()
    written["hands"][1 - player] = ["?T" if card in TACTICS else "?" for card in written["hands"][1 - player]]
    for key, unknown, buried in zip(("clan_deck", "tactic_deck"), ("?", "?T"), written["buried"][player], strict=True):
        deck = written.pop(key)
        if buried:
            written[key] = [unknown] * (len(deck) - buried) + deck[-buried:]
    return written


def play(game, *moves):
    for move in moves:
        game.play(move)
    return game


def held(game, player):
    """The numbers, from 1, of the stones that a player has claimed."""
    return [index + 1 for index, stone in enumerate(game.to_dict()["stones"]) if stone["owner"] == player]


def hand_of(game, player):
    return sorted(game.to_dict()["hands"][player])


def side_of(game, player, number):
    return sorted(game.to_dict()["stones"][number - 1]["sides"][player])


def random_puzzle(dice, **rules):
    """A position that play may never reach: short hands and decks, and a table nearly full."""
    cards = dice.sample(CLAN, len(CLAN))
    tactics = dice.sample(TACTICS, len(TACTICS)) if rules["tactics"] else []
    stones = {}
    for number in range(1, 10):
        modes = [tactics.pop()] if tactics and tactics[-1] in MODES else []
        sides = [[cards.pop() for _ in range(dice.choice([1, 2, 2, 3]))] if len(cards) > 12 else [] for _ in range(2)]
        stones[f"stone_{number}"] = tuple(" ".join(pile) for pile in [*sides, modes])

    def take(pile, most):
        return " ".join(pile.pop() for _ in range(min(len(pile), dice.randint(0, most))))

    hands = [f"{take(cards, 4)} {take(tactics, 4)}" for _ in range(2)]
    first = {
        number: dice.randrange(2)
        for number, (mine, theirs, modes) in enumerate(stones.values(), 1)
        if len(mine.split()) == len(theirs.split()) == 3 and modes != "MUD"
    }
    return position(*hands, clan_deck=take(cards, 2), tactic_deck=take(tactics, 2), first=first, **stones, **rules)

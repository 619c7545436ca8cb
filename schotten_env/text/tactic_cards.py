"""What each tactic card does, in a player's words."""

from typing import NamedTuple


class TacticCard(NamedTuple):
    title: str
    kind: str
    brief: str
    details: str


TACTIC_CARDS = {
    "JOKER": TacticCard(
        "Joker",
        "troop",
        "troop of any colour and value; one a round for each player",
        "Play it on your side of a stone, where it counts as whichever clan card suits you best. You may play only one "
        "Joker in a round, even if you lose it.",
    ),
    "SPY": TacticCard(
        "Spy",
        "troop",
        "troop of any colour, value 7",
        "Play it on your side of a stone, where it counts as a 7 of whichever colour suits you best.",
    ),
    "SHIELD": TacticCard(
        "Shield-Bearer",
        "troop",
        "troop of any colour, value 1, 2 or 3",
        "Play it on your side of a stone, where it counts as a 1, 2 or 3 of whichever colour suits you best.",
    ),
    "BLIND": TacticCard(
        "Blind-Man's Bluff",
        "mode",
        "only totals count on this stone",
        "Play it on an unclaimed stone. Formations no longer count there, for either player: the higher total wins.",
    ),
    "MUD": TacticCard(
        "Mud Fight",
        "mode",
        "each side of this stone needs four cards",
        "Play it on an unclaimed stone. Each side then takes four cards, and all four must fit its formation.",
    ),
    "RECRUITER": TacticCard(
        "Recruiter",
        "ruse",
        "draw three cards, then put two under their decks",
        "Draw three cards, one at a time and from either deck. Then put any two cards of your hand under their decks. "
        "Your opponent sees only which decks.",
    ),
    "STRATEGIST": TacticCard(
        "Strategist",
        "ruse",
        "move one of your cards to another stone, or discard it",
        "Take up a clan card or troop from your side of an unclaimed stone. Put it on another of your sides that has "
        "room, or discard it.",
    ),
    "BANSHEE": TacticCard(
        "Banshee",
        "ruse",
        "discard one of your opponent's cards",
        "Discard a clan card or troop from your opponent's side of an unclaimed stone. It is out for the round.",
    ),
    "TRAITOR": TacticCard(
        "Traitor",
        "ruse",
        "move one of your opponent's clan cards to your side",
        "Take a clan card from your opponent's side of an unclaimed stone, and put it on any of your sides that has "
        "room. It cannot take a troop.",
    ),
}

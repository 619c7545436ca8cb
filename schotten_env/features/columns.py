"""The columns of version 1 of the features. Checkpoints depend on their order and values, so neither may change.

"I" am the player to move. A chance is the rough estimate of `odds`. A side's *outs* are the clan cards that bring it
nearer to a colour run, or to cards of one value; an empty side has none. A side *wants* its outs, and *needs* them when
it lacks just one card.
"""

from schotten_env.core.notation import CARD_NAMES
from schotten_env.engine.cards import CLAN_CARDS
from schotten_env.engine.state import OVER, PHASE_NAMES
from schotten_env.features.table import Table

_KINDS = {"run": "a run", "same_colour": "one colour", "same_value": "one value", "colour_run": "a colour run"}

# Blocks, which the three tables below use in several places.

KIND_COLUMNS = Table({kind: f"is {words} or better." for kind, words in _KINDS.items()})
FORECAST_COLUMNS = Table(
    {
        **{kind: f"the chance of {words} or better." for kind, words in _KINDS.items()},
        "mean_value": "the expected value of a card, as (value - 5) / 3.",
    }
)
OUTS_COLUMNS = Table(
    {
        "run_held": "for a colour run, in my hand, up to 3.",
        "run_unseen": "for a colour run, unseen, up to 6, / 2.",
        "value_held": "for one value, in my hand.",
        "value_unseen": "for one value, unseen, / 3.",
    }
)
TACTIC_CARD_COLUMNS = Table({name.lower(): f"{name}." for name in CARD_NAMES[CLAN_CARDS:]})
SIDE_COLUMNS = Table(
    {
        "complete": "is complete.",
        "lacks_one": "lacks one card.",
        "lacks_two": "lacks two cards.",
        "lacks_more": "lacks three cards or four.",
        "forecast": ("at the end:", FORECAST_COLUMNS),
        "outs": ("has outs", OUTS_COLUMNS),
        "best": ("at best", KIND_COLUMNS),
        "best_wins": "at best: the chance that this beats the other side.",
        "total": "has this total, as the sum of (value - 5) / 5.",
        "recency": "last grew n cards ago, as 2 / (1 + n / 3); 0 if it is empty.",
        "span": "took this many plays from its first card to its last, / 12.",
    }
)

GAME_COLUMNS = Table(
    {
        "clan_deck": "Cards in the clan deck, / 21 - 1.",
        "clan_deck_low": "Rises from 0 to 1 over the last 8 cards of the clan deck.",
        "clan_deck_empty": "The clan deck is empty.",
        "round_chance": "My chance of the round, as 4 * chance - 2.",
        "my_free_slots": "Cards that my sides still have room for, / 13 - 1.",
        "their_free_slots": "The same for their sides.",
        "my_free_slots_low": "Rises from 0 to 1 over my last 6 free slots.",
        "their_free_slots_low": "The same for theirs.",
        "my_stones": "Stones that I have claimed, / 2.",
        "their_stones": "Stones that they have claimed, / 2.",
        "my_clan_cards": "Clan cards in my hand, / 3 - 2.",
        "i_opened": "I moved first in this round.",
        "expert": "The `expert` option.",
        "quiet_passes": "Passes in a row on turns that claimed nothing.",
        "points_lead": "In a series, my points less theirs, / 5, from -2 to 2.",
        "last_round_nearness": "In a series, 1 / sqrt(rounds left).",
    },
    tactic={
        "held": ("I hold", TACTIC_CARD_COLUMNS),
        "unseen": ("I have not seen", TACTIC_CARD_COLUMNS),
        "ahead_on_tactics": "I have played more tactic cards than they have.",
        "behind_on_tactics": "I have played fewer.",
        "my_joker_played": "I have played a Joker.",
        "their_joker_played": "They have played a Joker.",
        "tactic_deck": "Cards in the tactic deck, / 5 - 1.",
        "my_tactic_cards": "Tactic cards in my hand, / 2.",
        "their_tactic_cards": "Tactic cards in their hand, / 2.",
        "they_hold_tactics": "They hold a tactic card.",
        "pending": "The Recruiter's draws or returns still to come, / 2.",
        "phase": ("The decision being asked is", Table({name: f"`{name}`." for name in PHASE_NAMES[:OVER]})),
    },
)

# A claimed stone has zeros after `chance`.
STONE_COLUMNS = Table(
    {
        "at_end": "It is the first or the last in the line.",
        "next_to_end": "It is the second from either end.",
        "centrality": "From -1 at the ends to 1 in the middle.",
        "mine": "I have claimed it.",
        "theirs": "They have claimed it.",
        "chance": "My chance of taking it, as 2 * chance - 1.",
        "my_side": ("My side", SIDE_COLUMNS),
        "their_side": ("Their side", SIDE_COLUMNS),
        "from_hand": ("The best that my hand makes of my side", KIND_COLUMNS),
        "from_hand_wins": "The chance that this beats their side.",
        "weight": "How far my chance of the round moves with this stone, * 4.",
        "hand_gain": "What the cards in my hand add to my chance here, * 3; 0 if my side is empty.",
        "i_completed_first": "My side has been complete the longer.",
        "they_completed_first": "Their side has.",
        "outs_shared_with_my_other_sides": "My outs here, held or unseen, that another side of mine wants, / 3.",
        "outs_shared_with_their_sides": "My unseen outs here that a side of theirs wants, / 3.",
        "from_hand_unbeatable": "The best that my hand makes is as good as their side can still become.",
    },
    tactic={
        "blind": "It is under Blind-Man's Bluff.",
        "mud": "It is under Mud Fight.",
        "my_troops": "Troops on my side.",
        "their_troops": "Troops on their side.",
    },
)

# "The stone" is where the move leaves its card, or takes one away. The columns from `completes` to `wins_round` are
# zeros for a move with no stone, and those of its most promising choice for the play of a ruse.
MOVE_COLUMNS = Table(
    {
        "value": "The value of its clan card, as (value - 5) / 3.",
        "wanted_elsewhere": "Another side of mine wants the card.",
        "needed_elsewhere": "Another side of mine needs it.",
        "they_want": "A side of theirs wants it.",
        "they_need": "A side of theirs needs it.",
        "run_partners": "Cards in my hand that could share a colour run with it.",
        "value_partners": "Other cards in my hand of its value.",
        "completes": "My side of the stone is then complete.",
        "leaves_one": "It then lacks one card.",
        "leaves_more": "It then lacks two or more.",
        "forecast": ("That side at the end:", FORECAST_COLUMNS),
        "outs": ("That side then has outs", OUTS_COLUMNS),
        "from_hand": ("The best that my hand then makes of it", KIND_COLUMNS),
        "from_hand_wins": "The chance that this beats their side, as that was before the move.",
        "chance": "My chance of the stone after the move, as 2 * chance - 1.",
        "chance_gain": "What the move adds to that chance, * 3.",
        "fit": "What it adds to the chance that the stone had without my hand, * 3. On an empty side, `chance_gain`.",
        "round_gain": "What it adds to my chance of the round, * 8.",
        "held_outs_wanted_elsewhere": "The side's outs in my hand that another side of mine wants.",
        "held_outs_needed_elsewhere": "Those that another side of mine needs.",
        "unseen_outs_wanted_elsewhere": "Its unseen outs that another side of mine wants, / 3.",
        "unseen_outs_needed_elsewhere": "Those that another side of mine needs, / 2.",
        "unseen_outs_they_want": "Its unseen outs that a side of theirs wants, / 3.",
        "proves_stones": "Stones that I can claim once this card is on the table, and so out of their reach.",
        "claims": "The completed side claims the stone.",
        "wins_round": "Those claims win the round.",
    },
    tactic={
        "passes": "It is a pass.",
        "plays_ruse": "It plays a ruse.",
        "moves_card": "It moves a card on the table.",
        "discards": "It discards a card from the table.",
        "returns": "It puts a card under its deck.",
        "draws": "It draws.",
        "deck": "A draw is from the clan deck, -1, or the tactic deck, 1.",
        "uses_tactic_card": "It plays, moves or discards a tactic card.",
        "card": ("Its card is", TACTIC_CARD_COLUMNS),
        "source_gain": "What lifting the card from another stone adds to my chance of the round, * 8.",
        "lifts_here": "It lifts a card from the stone itself.",
        "reopens_their_side": "Their side of the stone was complete, and then is not.",
    },
)

KIND, FORECAST, OUTS, SIDE = KIND_COLUMNS.places, FORECAST_COLUMNS.places, OUTS_COLUMNS.places, SIDE_COLUMNS.places
GAME, STONE, MOVE = GAME_COLUMNS.places, STONE_COLUMNS.places, MOVE_COLUMNS.places

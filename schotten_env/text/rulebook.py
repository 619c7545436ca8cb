"""The rules as a text. It names no card or move by its code, so that a reader cannot take one for a hint."""

from typing import Any

from schotten_env.rules import Rules
from schotten_env.text.tactic_cards import TACTIC_CARDS

_CARDS = (
    "A clan card is a colour (R red, G green, B blue, Y yellow, P purple, N brown) and a value from 1 to 9. "
    "There is one of each."
)
_TACTIC_LIMIT = "You cannot play a tactic card while you have played more of them than your opponent in this round."


def rules_text(**rules: Any) -> str:
    """The whole rules under these rule options, as text for a language model's system prompt."""
    played = Rules.of(rules)
    paragraphs = [
        "You are playing Schotten Totten, a card game for two. Nine stones, numbered 1 to 9, lie in a row between the "
        "players. The first to hold three adjacent stones, or any five, wins the round.",
        f"{_CARDS} Each player is dealt {'seven' if played.tactics else 'six'} of the 54, and the rest are the clan "
        "deck. Hands are secret.",
        "In your turn you play one card on your own side of an unclaimed stone, and draw one if your hand is short and "
        "there is one to draw. A side holds three cards. You may pass only if you cannot place a clan card. Two passes "
        "in a row, in turns that claim nothing, end the round: more stones win it, and equal numbers draw.",
        "The cards of a complete side are its formation, in whatever order they were played. From best to worst:\n"
        "1. Colour run: one colour and consecutive values, such as the green 4, 5 and 6.\n"
        "2. Same value, such as three 2s.\n"
        "3. Same colour.\n"
        "4. Run: consecutive values in mixed colours. 9 and 1 are not consecutive.\n"
        "5. Sum: anything else.\n"
        "Between two of a kind the higher total wins, and with equal totals the side that was complete first.",
        f"{_claims(played)} The proof goes by the cards on the stones and among the discards alone, so a card in your "
        "hand counts as one that your opponent might get. Nothing on a claimed stone changes again.",
    ]
    if played.tactics:
        paragraphs += [
            "Ten tactic cards make a second deck: two Jokers and one of each other. A turn plays one card of either "
            f"kind, and you choose which deck to draw from. {_TACTIC_LIMIT} You never have to play one. A proof "
            "ignores those that have not been played. A side that loses a card, or comes under MUD, is not complete.",
            "\n".join(f"- {code} ({card.title}, a {card.kind}): {card.details}" for code, card in TACTIC_CARDS.items()),
        ]
    paragraphs += [f"{_series(played)} The players take turns to open."] * (played.rounds > 1)
    paragraphs.append(
        "A move is written CARD@STONE, or pass."
        + (
            " A ruse is played by its name alone, and its choices are then asked one at a time: move CARD@STONE, "
            "discard CARD or return CARD. So is each draw: draw clan or draw tactic."
        )
        * played.tactics
    )
    return "\n\n".join(paragraphs)


def reminder(rules: Rules) -> list[str]:
    """The rules in brief, for each prompt."""
    lines = [
        "Schotten Totten. Play cards on your side of nine stones, three to a side. Three adjacent stones, or any five, "
        "win the round.",
        _CARDS,
        "Formations, best first: one colour with consecutive values, one value, one colour, consecutive values, "
        "anything else. Then the higher total wins, and then the side that was complete first.",
        _claims(rules),
    ]
    if rules.tactics:
        lines += [_TACTIC_LIMIT, *(f"- {code}: {card.brief}." for code, card in TACTIC_CARDS.items())]
        lines.append("The last four are played by their name alone, and their choices are asked next.")
    return lines + [_series(rules)] * (rules.rounds > 1)


def _claims(rules: Rules) -> str:
    when = "At the start of your turn" if rules.expert else "After your play"
    return f"{when}, a stone is claimed for you if your side is complete and the table proves that it cannot be beaten."


def _series(rules: Rules) -> str:
    winner = ", but its winner gets 5" * (rules.scoring == "publisher")
    return f"The most points after {rules.rounds} rounds win the game. A round gives a point for each stone{winner}."

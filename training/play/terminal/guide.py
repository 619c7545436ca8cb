"""What `help` says."""

from schotten_env.errors import SchottenError, did_you_mean, shown
from schotten_env.rules import Rules
from schotten_env.text.tactic_cards import TACTIC_CARDS

_COMMANDS = """\
A move is a card and a stone: R7@3, or just r7 3. The letters are R red,
G green, B blue, Y yellow, P purple and N brown. >R7< is the newest card.

  hint    the best moves, and your winning chance
  undo    take back your turn
  moves   what you can do now
  board   show the table again
  rules   the rules of this game
  quit    stop; the game so far is saved"""

_TACTIC_MOVES = """

Play a troop or a mode as any card (joker 3, mud 5), and a ruse by its name
alone (banshee). You are then asked for its choices, one at a time.
`help banshee` explains a card."""


def help_text(rules: Rules) -> str:
    return _COMMANDS + (_TACTIC_MOVES if rules.tactics else "")


def card_help(typed: str, rules: Rules) -> str:
    """For a tactic card, by its name in the notation or its title."""
    names = {word.lower(): name for name, card in TACTIC_CARDS.items() for word in (name, card.title)}
    if typed.lower() not in names:
        advice = did_you_mean(typed, names, f"The tactic cards are {', '.join(TACTIC_CARDS)}.")
        raise SchottenError(f"There is no help on {shown(typed)}. {advice}")
    name = names[typed.lower()]
    card = TACTIC_CARDS[name]
    use = f"To play it, type {name.lower()}{' 3' * (card.kind != 'ruse')}." if rules.tactics else "It needs --tactics."
    return f"{card.title}, a {card.kind}. {card.details} {use}"

"""What `help` and `rules` say."""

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

_BASE = """\
Win three adjacent stones, or any five. On your turn, play a card on your side
of a stone, then draw. A side holds three cards. Pass only when you cannot
place a clan card. Formations, strongest first:

  colour run    R7 R8 R9        run    R4 G5 B6
  same value    R5 G5 B5        sum    any other cards
  same colour   G1 G4 G8

Between two of a kind, the higher total wins, then the side complete first.
A stone is yours once your side is complete and no unplayed clan cards could
make the other side beat it. Cards in either hand count as unplayed."""

_TACTICS = """\
Draw from either deck. You may play a tactic card only if you have played no
more of them than your opponent.

{cards}

Two passes in a row that claim nothing end the round: more stones wins."""

_SCORING = {
    "stones": "A round scores one point for each stone held.",
    "publisher": "A round scores 5 points for its winner, and one a stone for anyone else.",
}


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


def rules_text(rules: Rules) -> str:
    """The rules in force, and no others."""
    when = "at the start of your turn, before you play" if rules.expert else "on your turn, after you play"
    sections = [f"{_BASE}\nClaims are made for you {when}."]
    if rules.tactics:
        sections.append(
            _TACTICS.format(cards="\n".join(f"  {name:<13}{card.brief}" for name, card in TACTIC_CARDS.items()))
        )
    if rules.rounds > 1:
        sections.append(f"The most points after {rules.rounds} rounds wins.\n{_SCORING[rules.scoring]}")
    return "\n\n".join(sections)

"""The moves that a text speaks of, in notation or in words."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from schotten_env.core.notation import COLOUR_LETTERS

_COLOURS = dict(zip(("red", "green", "blue", "yellow", "purple", "brown"), COLOUR_LETTERS, strict=True))
_CARDINALS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_DIGITS = {word: str(number) for words in (_CARDINALS, _ORDINALS) for number, word in enumerate(words, 1)}
_COLOUR = "|".join(_COLOURS)

# Each in turn, these bring lower-case text to one spelling of cards and stones, and take the markup away.
_TIDYING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"~~[^~\n]*~~", ""),
        (r"\\boxed|<(?:answer|move|action)>", "\nanswer: "),
        (r"</\w+>|```(?:\w+\n)?", "\n"),
        (r"\\(?:text\w*|math\w*)", ""),
        (r"(?m)^[ \t]*(?:[-*+•]|\d{1,2}[.)])[ \t]+", "• "),
        ("\u2019", "'"),
        (r"[*_`\"“”$\\{}\[\]()#|]|(?<![a-z])'|'(?![a-z])|(?<!-)>", " "),
        (r"[^\S\n]+", " "),
        (r" ?\n\s*", "\n"),
        (rf"\b(?:{'|'.join(_DIGITS)})\b", lambda word: _DIGITS[word[0]] + "th" * (word[0] in _ORDINALS)),
        (r"\b(\d)(?:st|nd|rd|th) stone\b", r"stone \1"),
        (rf"\b({_COLOUR})[ -]?(\d+)\b", lambda card: _COLOURS[card[1]].lower() + card[2]),
        (rf"\b(\d+) (?:of )?({_COLOUR})s?\b", lambda card: _COLOURS[card[2]].lower() + card[1]),
        (r"\b([a-z]\d) \1\b", r"\1"),  # as in "R7 (red 7)"
        (r"\b(?:(shield)[ -]?bearer|(blind)[ -]?man'?s bluff|(mud)[ -]?fight)\b", r"\1\2\3"),
        (r"\b(joker|spy|shield),? as (?:an? |the )?[a-z]?\d,?", r"\1"),
        (r"\b(?:on|at) stone (\d),? (i(?:'ll| will)? (?:play|place|put) (?:the |my )?\w+)", r"\2 on stone \1"),
        (r"\bcard ?: ?(\w+)[ ,\n]+stone ?: ?(\d+)", r"move: \1@\2"),
    )
]
_RUSE = r"recruiter|strategist|banshee|traitor"
_CARD = r"(?:[a-z]\d+|joker|spy|shield|blind|mud)"
_STONE = r"(?:(?:my|your) side (?:of|at|on) )?(?:the )?(?:stone ?|s)?(?:number |no\. ?)?"
_TO = r" ?(?:@|->|→|(?:on ?to|into|to|on|at|in)\b|[,:-](?= ?stone)|(?=stone)) ?"
_PLACED = (
    rf"(?P<card>{_CARD})(?: card)?(?:(?: from| on| at| ?@) ?{_STONE}\d+"
    r"(?:,? (?:and|then) \w+ it(?= on| at| to)|(?= ?(?:to|onto|->|→)(?: stone| my|\W*\d))))?"
    rf"{_TO}{_STONE}(?P<stone>\d+)"
)
_DECK = r"(?P<word>clan|tactic)s?(?: deck| cards?| pile)?"

# For each decision: what a mention looks like, and the verbs that spell a card with a stone and a word alone.
_GRAMMARS = {
    phase: (re.compile(rf"\b(?:{pattern})\b", re.ASCII), with_stone, alone)
    for phase, (pattern, with_stone, alone) in {
        "play": (rf"{_PLACED}|(?P<word>pass|{_RUSE})(?! ?@)", "", ""),
        "strategist": (rf"{_PLACED}|discard(?:ing)? (?:the |my )?(?P<word>{_CARD})", "move ", "discard "),
        "traitor": (rf"{_PLACED}|(?P<word>pass)", "move ", ""),
        "banshee": (rf"(?P<word>(?<=discard ){_CARD}|{_CARD}\b(?! ?@))(?:@\d)?", "", "discard "),
        "recruiter_return": (rf"(?<!play )(?P<word>{_CARD}|{_RUSE})\b(?!{_TO}{_STONE}\d)", "", "return "),
        "recruiter_draw": (_DECK, "", "draw "),
        "draw": (_DECK, "", "draw "),
    }.items()
}


class Mention(NamedTuple):
    move: str  # in notation, though it may be no move of the game
    start: int  # of its card or its word
    end: int
    is_one_word: bool  # such as a card's name, which prose may use without meaning the move


def tidied(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).lower()
    for pattern, replacement in _TIDYING:
        text = pattern.sub(replacement, text)
    return text.strip()


def mentions_in(text: str, phase: str) -> Iterator[Mention]:
    """Those that could answer this decision, in a tidied text."""
    pattern, with_stone, alone = _GRAMMARS[phase]
    for found in pattern.finditer(text):
        if word := found["word"]:
            name = word if word in ("pass", "clan", "tactic") else word.upper()
            yield Mention(alone + name, found.start("word"), found.end(), True)
        else:
            yield Mention(f"{with_stone}{found['card'].upper()}@{found['stone']}", *found.span(), False)

"""How firmly a tidied text puts each move that it mentions."""

import re
from enum import IntEnum

from schotten_env.text.mentions import Mention

_CONTEXT = 120  # characters on each side of a mention that are looked at


class Firmness(IntEnum):
    DISOWNED = 0  # "don't play X", "if they play X"
    MENTIONED = 1
    STATED = 2  # "I play X", "X is best"
    LABELLED = 3  # "Move: X", or a last line of its own
    CLOSING = 4  # "Move: X" as the last words, which is what the prompt asks for


_VERB = (
    r"(?:(?:play|plac|put|choos|pick|select|go|mov|us|tak|steal|discard|remov|return|draw|add|lay|recommend|suggest)"
    r"(?:e|ing|ting)?:?\s(?:with |for |from |back )?)"
)
_FILLER = r"(?:(?:to|the|my|a|an|card|move|from|their|opponent's) )*"
_START = r"(?:^|[.!?;,:\n—]\s*|\b(?:so|therefore|thus|hence|but|and|think|that) )"
_NOUN = r"(?:(?:my|the) )?(?:final |best |chosen |selected |recommended )?(?:move|answer|action|choice|decision|play)"
_LABEL = re.compile(rf"{_START}{_NOUN}(?: ?[:=]| is:|\n)\s*(?:• )?(?:i |i'll |i will )?{_VERB}?{_FILLER}\Z")
_STATEMENT = re.compile(
    rf"(?:(?<!when )(?<!should )\b(?:i|we|let's|let me)(?:'ll|'d|'m| will| would| am| should| must| have to| going to"
    rf"| like to| want to| decided? to| choose to| just| now| therefore)* {_VERB}?"
    rf"|{_START}(?:please |just )?(?!\w+ing ){_VERB}"
    rf"|{_START}{_NOUN} (?:is|will be|would be) (?:to )?{_VERB}?){_FILLER}\Z"
)
_BY_VERB = re.compile(rf"\b{_VERB}{_FILLER}\Z")
_AT_START = re.compile(rf"{_START}{_FILLER}\Z")
_AT_LINE_START = re.compile(rf"(?:^|(?<!:)\n)(?:i |i'll |i will )?{_VERB}?{_FILLER}\Z")
_STANDS = re.compile(r" ?(?:[.!]|\n|\Z|,? ?(?:because|since)\b)")
_PRAISE = re.compile(r" (?:it is|(?:is|seems|looks) (?:the |my )?(?:best|better|strongest|move|choice|pick|answer))\b")
_SUPPOSED = re.compile(r"\b(?:if|unless|suppose|next turn|(?<!for )later)\b(?:(?!\b(?:but|so|now)\b)[^.!?;\n])*\Z")
_PUT_OFF = re.compile(r" (?:eventually|later|normally|next turn)\b")
_WISHED = re.compile(r"(?:'d|would|want to|like to) [^.!?;,\n]*\Z")
_DENIED = re.compile(
    r"(?:\b(?:not|never|cannot|avoid\w*|instead of|than|except|without|they|keep|save|hold"
    r"|opponent (?:has|is|will|can|could|may|might|plays|played))\b|n't\b)(?:(?!\b(?:but|so)\b)[^.!?;,:\n])*\Z"
)
_DOUBTED = re.compile(
    r"[^.!\n]*?(?:\b(?:bad|weak\w*|poor|wrong|mistake|blunder|worse|wastes?|illegal|not|but|later)\b|n't)"
)
_JOINED = re.compile(rf" ?(?:[,/&] ?|\n(?:move: )?)?(?:and |or (?:maybe |perhaps )?{_VERB}?)?{_FILLER}")


def ranked(text: str, mentions: list[Mention]) -> dict[Mention, Firmness]:
    """Those in a list, as in "X, Y or Z", are all as firm as the firmest."""
    lists: list[list[Mention]] = []
    for mention in mentions:
        if lists and _JOINED.fullmatch(text, lists[-1][-1].end, mention.start):
            lists[-1].append(mention)
        else:
            lists.append([mention])
    ranks = (max(_firmness(text, mention) for mention in each) for each in lists)
    return {mention: rank for each, rank in zip(lists, ranks, strict=True) for mention in each}


def around(text: str, mention: Mention) -> tuple[str, str]:
    """What comes before and after it. A cut in the middle of a sentence must not look like its start."""
    cut = max(0, mention.start - _CONTEXT)
    return "~" * bool(cut) + text[cut : mention.start], text[mention.end : mention.end + _CONTEXT]


def _firmness(text: str, mention: Mention) -> Firmness:
    before, after = around(text, mention)
    is_last = not after.strip(".!。 ")
    if _LABEL.search(before):
        return Firmness.CLOSING if is_last else Firmness.LABELLED
    if is_last and _AT_LINE_START.search(before):
        return Firmness.LABELLED
    if _SUPPOSED.search(before) or _PUT_OFF.match(after) or (_WISHED.search(before) and re.match(",? but", after)):
        return Firmness.DISOWNED
    if _STATEMENT.search(before) or (_AT_START.search(before) and _STANDS.match(after)):
        return Firmness.STATED
    if _DENIED.search(before):
        return Firmness.DISOWNED
    if (praise := _PRAISE.match(after)) and (not mention.is_one_word or _STANDS.match(after, praise.end())):
        return Firmness.STATED
    if _DOUBTED.match(after) or (mention.is_one_word and not _BY_VERB.search(before)):
        return Firmness.DISOWNED
    return Firmness.MENTIONED

"""Which move an answer plays. Its wording ranks the moves that it mentions, and the firmest must stand alone."""

import contextlib
import re
from enum import IntEnum

import numpy as np

from schotten_env.bots.base import Observation
from schotten_env.core.notation import MOVE_TEXTS, parse_move
from schotten_env.core.refusals import refusal
from schotten_env.core.worlds import some_world, visible_position
from schotten_env.engine.calls import REFUSED, step_game
from schotten_env.errors import IllegalMove
from schotten_env.text.mentions import Mention, mentions_in, tidied

MAX_ANSWER = 100_000  # characters, after any <think> block
_CONTEXT = 120  # characters on each side of a mention that are looked at


class Firmness(IntEnum):
    DISOWNED = 0  # "don't play X", "if they play X"
    MENTIONED = 1
    STATED = 2  # "I play X", "X is best"
    LABELLED = 3  # "Move: X", or a last line of its own
    FINAL = 4  # "Final answer: X"


_VERB = (
    r"(?:(?:play|plac|put|choos|pick|select|go|mov|us|tak|steal|discard|remov|return|draw|add|lay|recommend|suggest)"
    r"(?:e|ing|ting)? (?:with |for |from |back )?)"
)
_FILLER = r"(?:(?:to|the|my|a|an|card|move|from|their|opponent's) )*"
_START = r"(?:^|[.!?;,:\n—]\s*|\b(?:so|therefore|thus|hence|but|and|think|that) )"
_LABEL = re.compile(
    rf"{_START}(?:(?:my|the) )?(?:(final )|best |chosen |selected |recommended |next )?"
    rf"(?:move|answer|action|choice|decision|play)(?: ?[:=]| is:?| will be| would be|\n)\s*(?:• )?"
    rf"(?:to |i |i'll |i will )?{_VERB}?{_FILLER}\Z"
)
_STATEMENT = re.compile(
    rf"(?:(?<!if )(?<!when )(?<!suppose )(?<!should )\b(?:i|we|let's|let me)(?:'ll|'d|'m| will| would| am| should"
    rf"| must| have to| going to| like to| want to| decided? to| choose to| just| now| therefore)* {_VERB}?"
    rf"|{_START}(?:please |just )?(?!\w+ing ){_VERB}){_FILLER}\Z"
)
_BY_VERB = re.compile(rf"\b{_VERB}{_FILLER}\Z")
_AT_START = re.compile(rf"{_START}{_FILLER}\Z")
_AT_LINE_START = re.compile(rf"(?:^|\n)(?:i |i'll |i will )?{_VERB}?{_FILLER}\Z")
_STANDS = re.compile(r" ?(?:[.!]|\n|\Z|,? ?(?:because|since)\b)")
_PRAISE = re.compile(r" (?:it is|(?:is|seems|looks) (?:the |my )?(?:best|better|strongest|move|choice|answer))\b")
_DISOWNED_BEFORE = re.compile(
    r"(?:\b(?:not|never|cannot|avoid\w*|instead of|rather than|than|except|without|if|unless|they|keep|save|hold"
    r"|opponent (?:has|is|will|can|could|may|might|plays|played)|next turn|later)\b|n't\b)"
    r"(?:(?!\b(?:but|so)\b)[^.!?;,:\n])*\Z"
)
_DOUBTED = re.compile(r"[^.!\n]*?(?:\b(?:bad|weak\w*|poor|wrong|mistake|blunder|worse|illegal|not|but|later)\b|n't)")
_RETRACTION = re.compile(
    r"(?:^|[.!?;,\n—-] ?|\bbut )(?:wait ?[,.!—:]|no ?[,.!—]|actually\b|on 2th thoughts?|scratch that|correction\b)"
)
_JOINED = re.compile(rf" ?(?:[,/&] ?|\n)?(?:and |or (?:maybe |perhaps )?{_VERB}?)?{_FILLER}")
_OTHER_CARD = re.compile(r"(?:\d|joker|spy|shield),? ?(?:or|/) ?(?:the )?\Z")
_OTHER_STONE = re.compile(r" ?(?:,? ?or|[/,-]|and) ?(?:maybe )?(?:on |@)?(?:stone )?\d\b")
_RIVAL = re.compile(r"\b(?:or|better|instead(?! of)|alternative\w*|equally|also|too)\b")


def find_move(answer: str, obs: Observation) -> int:
    """The action that an answer plays. `IllegalMove` says why there is none, in words for the one who gave it."""
    mask = obs["action_mask"]
    legal = {MOVE_TEXTS[action] for action in np.flatnonzero(mask)}
    move = _move_in(answer, legal, obs)
    if move not in MOVE_TEXTS:
        raise IllegalMove(f"{move:.40} is not a move of this game.")
    action = MOVE_TEXTS.index(move)
    if move in legal:
        return action
    if step_game(world := some_world(obs["observation"]), action) == REFUSED:
        raise refusal(world, action)
    raise IllegalMove(f"{move} is not among the legal moves.")  # a mask may leave some out


def _move_in(answer: str, legal: set[str], obs: Observation) -> str:
    answer = answer.rpartition("</think>")[2].partition("<think>")[0]
    if len(answer) > MAX_ANSWER:
        raise IllegalMove(f"The answer is longer than {MAX_ANSWER:,} characters.")
    text = _RETRACTION.split(tidied(answer))[-1].lstrip(", ")
    with contextlib.suppress(IllegalMove):
        return MOVE_TEXTS[parse_move(text.rstrip(".! "))]
    position = visible_position(obs["observation"])
    ranked = _ranked(text, list(mentions_in(text, position["phase"])))
    firmest = max(ranked.values(), default=Firmness.DISOWNED)
    chosen = [mention for mention, firmness in ranked.items() if firmness == firmest > Firmness.DISOWNED]
    if firmest == Firmness.MENTIONED:  # an illegal one may be what lies on the table, or what the opponent might do
        lying = {
            f"{card}@{number}"
            for number, stone in enumerate(position["stones"], 1)
            for card in (*stone["sides"][0], *stone["sides"][1], *stone["modes"])
        }
        chosen = [each for each in chosen if each.move in legal or each.move.split()[-1] not in lying]
        chosen = [each for each in chosen if each.move in legal or each is chosen[-1]]
    if not chosen:
        raise IllegalMove("The answer does not say which move it plays.")
    moves = dict.fromkeys(each.move for each in (*chosen, *_rivals(text, chosen[-1], ranked)))
    if len(moves) > 1:
        raise IllegalMove(f"The answer is ambiguous: it could mean {' or '.join(list(moves)[:4]):.100}. Give one move.")
    before, after = _around(text, chosen[-1])
    if _OTHER_CARD.search(before) or _OTHER_STONE.match(after):
        raise IllegalMove("The answer is ambiguous: it leaves a choice of cards or stones. Give one move.")
    return chosen[-1].move


def _ranked(text: str, mentions: list[Mention]) -> dict[Mention, Firmness]:
    """Those in a list, as in "X, Y or Z", are all as firm as the firmest."""
    lists: list[list[Mention]] = []
    for mention in mentions:
        if lists and _JOINED.fullmatch(text, lists[-1][-1].end, mention.start):
            lists[-1].append(mention)
        else:
            lists.append([mention])
    ranks = (max(_firmness(text, mention) for mention in each) for each in lists)
    return {mention: rank for each, rank in zip(lists, ranks, strict=True) for mention in each}


def _firmness(text: str, mention: Mention) -> Firmness:
    before, after = _around(text, mention)
    if label := _LABEL.search(before):
        return Firmness.FINAL if label[1] else Firmness.LABELLED
    if _AT_LINE_START.search(before) and not after.strip(".! "):
        return Firmness.LABELLED
    if _STATEMENT.search(before) or (_AT_START.search(before) and _STANDS.match(after)):
        return Firmness.STATED
    if _DISOWNED_BEFORE.search(before):
        return Firmness.DISOWNED
    if _PRAISE.match(after):
        return Firmness.STATED
    if _DOUBTED.match(after) or (mention.is_one_word and not _BY_VERB.search(before)):
        return Firmness.DISOWNED
    return Firmness.MENTIONED


def _rivals(text: str, chosen: Mention, ranked: dict[Mention, Firmness]) -> list[Mention]:
    """Later ones, in a sentence that offers them in its place."""

    def sentence(mention: Mention) -> str:
        before, after = _around(text, mention)
        return f"{re.split(r'[.!?]', before)[-1]} {re.split(r'[.!?]', after)[0]}"

    later = [mention for mention, firmness in ranked.items() if firmness and mention.start > chosen.start]
    return [mention for mention in later if _RIVAL.search(sentence(mention))]


def _around(text: str, mention: Mention) -> tuple[str, str]:
    """A cut in the middle of a sentence must not look like its start."""
    cut = max(0, mention.start - _CONTEXT)
    return "~" * bool(cut) + text[cut : mention.start], text[mention.end : mention.end + _CONTEXT]

"""Which move an answer plays. Its wording ranks the moves that it mentions, and the firmest must stand alone."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from schotten_env.bots.base import Observation
from schotten_env.core.notation import MOVE_TEXTS, parse_move
from schotten_env.core.refusals import refusal
from schotten_env.core.worlds import some_world, visible_position
from schotten_env.engine.calls import REFUSED, step_game
from schotten_env.errors import IllegalMove
from schotten_env.text.firmness import Firmness, around, ranked
from schotten_env.text.mentions import Mention, mentions_in, tidied

MAX_ANSWER = 100_000  # characters, after any <think> block

_RETRACTION = re.compile(
    r"(?:^|[.!?;,\n—-] ?|\bbut )(?:(?:wait|no|hmm+|oops|sorry) ?[,.!—:]|actually\b|on 2th thoughts?|on reflection"
    r"|scratch that|correction\b|i(?:'ve| have)? changed? my mind)"
)
_OTHER_CARD = re.compile(r"(?:\d|joker|spy|shield),? ?(?:or|/) ?(?:the )?\Z")
_OTHER_STONE = re.compile(r",? ?or (?:maybe )?(?:on |@)?(?:stone )?\d|(?:-| ?[/,] ?| and )(?:stone )?\d\b(?! [a-z])")
_IN_ITS_PLACE = re.compile(r"\b(?:or|instead(?! of)|alternatively|equally|(?:is|be|even) better)\b")
_AS_WELL = re.compile(r"\b(?:alternative|better|also|too)\b")
_BROKEN_OFF = re.compile(r"[.!?\n].*[^.!?。\d]\Z", re.DOTALL)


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
    text, position = tidied(answer), visible_position(obs["observation"])
    mentions = list(mentions_in(text, position["phase"]))
    with contextlib.suppress(IllegalMove):
        if (move := MOVE_TEXTS[parse_move(text.rstrip(".! "))]) in legal or not mentions:
            return move
    ranks = _standing(text, ranked(text, mentions))
    firmest = max(ranks.values(), default=Firmness.DISOWNED)
    chosen = [mention for mention, firmness in ranks.items() if firmness == firmest > Firmness.DISOWNED]
    if firmest == Firmness.MENTIONED:
        chosen = [] if _BROKEN_OFF.search(text[-1000:]) else _meant(chosen, legal, position)
    if not chosen:
        raise IllegalMove("The answer does not say which move it plays.")
    moves = dict.fromkeys(each.move for each in (*chosen, *_rivals(text, chosen[-1], ranks)))
    if len(moves) > 1:
        raise IllegalMove(f"The answer is ambiguous: it could mean {' or '.join(list(moves)[:4]):.100}. Give one move.")
    before, after = around(text, chosen[-1])
    if _OTHER_CARD.search(before) or _OTHER_STONE.match(after):
        raise IllegalMove("The answer is ambiguous: it leaves a choice of cards or stones. Give one move.")
    return chosen[-1].move


def _standing(text: str, ranks: dict[Mention, Firmness]) -> dict[Mention, Firmness]:
    """A retraction takes back all before it. It then takes more than a mention to name another move."""
    cut = max((found.end() for found in _RETRACTION.finditer(text)), default=0)
    least = Firmness.STATED if any(mention.start < cut for mention in ranks) else Firmness.MENTIONED
    return {mention: firmness for mention, firmness in ranks.items() if mention.start >= cut and firmness >= least}


def _meant(mentions: list[Mention], legal: set[str], position: dict[str, Any]) -> list[Mention]:
    """An illegal one may be what lies on the table or, unless it comes last, what the opponent might do."""
    lying = {
        f"{card}@{number}"
        for number, stone in enumerate(position["stones"], 1)
        for card in (*stone["sides"][0], *stone["sides"][1], *stone["modes"])
    }
    moves = [each for each in mentions if each.move in legal or each.move.split()[-1] not in lying]
    return [each for each in moves if each.move in legal or each is moves[-1]]


def _rivals(text: str, chosen: Mention, ranks: dict[Mention, Firmness]) -> Iterator[Mention]:
    """Later ones that are stated too, or are offered in its place."""
    for mention in (mention for mention in ranks if mention.start > chosen.start):
        before, after = around(text, mention)
        sentence = " ".join([re.split(r"[.!?\n]", before)[-1], re.split(r"[.!?\n]", after)[0]])
        is_as_good = ranks[chosen] < Firmness.LABELLED and _AS_WELL.search(sentence)
        if ranks[mention] >= Firmness.STATED or is_as_good or _IN_ITS_PLACE.search(sentence):
            yield mention

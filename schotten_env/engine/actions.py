"""Action numbers. Each stands for one move text, whatever the position; docs/reference.md has the table."""

from schotten_env.compiling import kernel
from schotten_env.engine.cards import CLAN_CARDS, FACES, MUD, RECRUITER, SHIELD
from schotten_env.engine.state import STONES

# What an action does.
PLACING, PASSING, PLAYING_RUSE, MOVING, DISCARDING, RETURNING, DRAWING = range(7)

_SIDE_FACES = SHIELD + 1  # clan cards and troops: those that can lie on a side

PASS = CLAN_CARDS * STONES
FIRST_TACTIC = PASS + 1
FIRST_RUSE = FIRST_TACTIC + (MUD + 1 - CLAN_CARDS) * STONES
FIRST_MOVE = FIRST_RUSE + FACES - RECRUITER
FIRST_DISCARD = FIRST_MOVE + _SIDE_FACES * STONES
FIRST_RETURN = FIRST_DISCARD + _SIDE_FACES
FIRST_DRAW = FIRST_RETURN + FACES

BASE_ACTIONS = FIRST_TACTIC
TACTIC_ACTIONS = FIRST_DRAW + 2
NO_ACTION = NO_STONE = NO_CARD = -1


@kernel
def action_count(tactics: bool) -> int:
    return TACTIC_ACTIONS if tactics else BASE_ACTIONS


@kernel
def placing(card: int, stone: int) -> int:
    """The action that plays a clan card, a troop or a mode on a stone."""
    return STONES * card + stone + (card >= CLAN_CARDS)


@kernel
def split(action: int) -> tuple[int, int, int]:
    """What an action does, with which card (for a draw: which deck), and on which stone."""
    if action < PASS:
        return PLACING, action // STONES, action % STONES
    if action == PASS:
        return PASSING, NO_CARD, NO_STONE
    if action < FIRST_RUSE:
        return PLACING, (action - 1) // STONES, (action - 1) % STONES
    if action < FIRST_MOVE:
        return PLAYING_RUSE, RECRUITER + action - FIRST_RUSE, NO_STONE
    if action < FIRST_DISCARD:
        return MOVING, (action - FIRST_MOVE) // STONES, (action - FIRST_MOVE) % STONES
    if action < FIRST_RETURN:
        return DISCARDING, action - FIRST_DISCARD, NO_STONE
    if action < FIRST_DRAW:
        return RETURNING, action - FIRST_RETURN, NO_STONE
    return DRAWING, action - FIRST_DRAW, NO_STONE

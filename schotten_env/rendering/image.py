"""The board as a picture. Its size is the same for all rules and all positions, as video needs."""

import functools
import textwrap

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from schotten_env.rendering import cards, scenery
from schotten_env.rendering.cards import CREAM, GOLD
from schotten_env.rendering.pen import Colour, Pen, mix, size_to_fit, text_width
from schotten_env.rendering.scene import CLAN_BACK, TACTIC_BACK, GameLike, Scene, scene_of

WIDTH, HEIGHT = 1200, 896
_FIELD = 976  # the width of the table; a panel of facts takes the rest
_MIDDLE = HEIGHT // 2
_STONE_STEP = 104
_PANEL_LEFT, _PANEL_RIGHT = _FIELD + 22, WIDTH - 22

# Distances from the border, toward either player.
_FIRST_CARD = 106
_CLAIMED_STONE = 277
_SEAT_EDGE = 318
_HAND = 383

_CARD_STEPS = {3: 39, 4: 29}  # by the size of a side

_PLAYER_COLOURS = ((96, 196, 208), (244, 150, 92))
_PANEL = (17, 27, 28)
_FAINT = (150, 172, 164)


def render_image(game: GameLike, viewer: int, reveal: bool = False) -> NDArray[np.uint8]:
    """The board as an RGB image, `[896, 1200, 3]`.

    Args:
        game: A `Game`.
        viewer: The player at the bottom, whose hand is shown: 0 or 1.
        reveal: Whether to show both hands.
    """
    return np.array(draw_image(scene_of(game, viewer, reveal)))


def draw_image(scene: Scene) -> Image.Image:
    """The picture of a scene."""
    board = _empty_board().copy()
    for index in range(len(scene.stones)):
        _draw_stone(board, scene, index)
    for player in range(2):
        _draw_seat(board, scene, player)
        for index in range(len(scene.stones)):
            _draw_side(board, scene, player, index)
    _draw_news(board, scene)
    _draw_decks(board, scene)
    _draw_discards(board, scene)
    return board


@functools.cache
def _empty_board() -> Image.Image:
    board = Image.new("RGB", (WIDTH, HEIGHT), _PANEL)
    board.paste(scenery.moor(_FIELD, HEIGHT))
    for top, bottom in ((0, _MIDDLE - _SEAT_EDGE), (_MIDDLE + _SEAT_EDGE, HEIGHT)):
        board.paste(scenery.NIGHT, (0, top, _FIELD, bottom))
    _write(board, _PANEL_LEFT, 46, "SCHOTTEN", 31, CREAM, bold=True)
    _write(board, _PANEL_LEFT, 80, "TOTTEN", 31, GOLD, bold=True)
    return board


def _draw_stone(board: Image.Image, scene: Scene, index: int) -> None:
    stone, x = scene.stones[index], _column(index)
    if "MUD" in stone.modes:
        _put(board, scenery.puddle(), x, _MIDDLE)
    if stone.owner is None:
        _put(board, scenery.boulder(index + 1, scenery.GRANITE), x, _MIDDLE)
    else:
        colour = _PLAYER_COLOURS[stone.owner]
        _put(board, scenery.hollow(stone.owner != scene.viewer, colour), x, _MIDDLE)
        _put(board, scenery.boulder(index + 1, colour), x, _toward(scene, stone.owner, _CLAIMED_STONE))
    for mode in stone.modes:
        _put(board, cards.chip(mode), x, _MIDDLE + (34 if mode == "MUD" else -34))


def _draw_side(board: Image.Image, scene: Scene, player: int, index: int) -> None:
    """Cards spread from the border toward their player, each leaving the last one's name in view."""
    stone = scene.stones[index]
    side, step = stone.sides[player], _CARD_STEPS[stone.size]
    if stone.owner is None and len(side) < stone.size:
        spread = step * (stone.size - 1)
        _put(
            board, _free_slots(cards.HEIGHT + spread), _column(index), _toward(scene, player, _FIRST_CARD + spread / 2)
        )
    for slot, name in enumerate(side):
        newest = scene.newest == (player, index) and slot == len(side) - 1
        distance = _FIRST_CARD + step * slot
        _put(board, cards.card(name, player == scene.viewer, newest), _column(index), _toward(scene, player, distance))


def _draw_seat(board: Image.Image, scene: Scene, player: int) -> None:
    colour, y, edge = _PLAYER_COLOURS[player], _toward(scene, player, _HAND), _toward(scene, player, _SEAT_EDGE)
    board.paste(colour if scene.to_move == player else mix(colour, scenery.NIGHT, 0.6), (0, edge - 1, _FIELD, edge + 2))
    facts = [f"Stones: {scene.stones_held(player)}"]
    if scene.rules.rounds > 1:
        facts.append(f"Points: {scene.points[player]}")
    name = scene.names[player]
    _write(board, 32, y - 22, name, size_to_fit(name, 24, 245), colour, bold=True)
    _write(board, 32, y + 8, "     ".join(facts), 17, CREAM)
    if scene.rules.tactics:
        _write(board, 32, y + 32, f"Tactic cards played: {scene.tactics_played[player]}", 15, _FAINT)
    hand = scene.hands[player]
    first, last = 332, _column(8)
    step = min(cards.WIDTH + 10, (last - first) / max(1, len(hand) - 1))
    for place, held in enumerate(hand):
        _put(board, cards.card(held), last - step * (len(hand) - 1 - place), y)


def _draw_news(board: Image.Image, scene: Scene) -> None:
    rules = scene.rules
    variant = ("Tactic game" if rules.tactics else "Base game") + (", expert" if rules.expert else "")
    _write(board, _PANEL_LEFT, 116, variant, 16, _FAINT)
    if rules.rounds > 1:
        _write(board, _PANEL_LEFT, 139, f"Round {scene.round} of {rules.rounds}", 16, _FAINT)
    _heading(board, 182, "RESULT" if scene.to_move is None else "NOW")
    _paragraph(board, 212, scene.status, GOLD if scene.to_move is None else _PLAYER_COLOURS[scene.to_move])
    if scene.last_move:
        _heading(board, 312, "LAST MOVE")
        _paragraph(board, 342, scene.last_move, CREAM)


def _draw_decks(board: Image.Image, scene: Scene) -> None:
    _heading(board, 520, "DECKS" if scene.rules.tactics else "DECK")
    decks = [(CLAN_BACK, scene.clan_deck), (TACTIC_BACK, scene.tactic_deck)][: 1 + scene.rules.tactics]
    for place, (back, size) in enumerate(decks):
        x = _PANEL_LEFT + cards.WIDTH // 2 + 98 * place
        _put(board, _free_slots(cards.HEIGHT), x, 604)
        for layer in range(min(4, -(-size // 8))):
            _put(board, cards.card(back), x, 604 - 3 * layer)
        count = f"{size} {back if scene.rules.tactics else 'left'}"
        _write(board, x - text_width(count, 17) / 2, 678, count, 17, CREAM)


def _draw_discards(board: Image.Image, scene: Scene) -> None:
    if scene.discard:
        _heading(board, 724, "DISCARDS")
    x, y = _PANEL_LEFT, 754
    for shown, name in enumerate(scene.discard):
        chip = cards.chip(name)
        if x + chip.width > _PANEL_RIGHT + 8:
            x, y = _PANEL_LEFT, y + 27
        if y > HEIGHT - 45:
            _write(board, x, y, f"and {len(scene.discard) - shown} more", 15, _FAINT)
            return
        _put(board, chip, x + chip.width / 2, y)
        x += chip.width + 5


def _heading(board: Image.Image, y: int, text: str) -> None:
    _write(board, _PANEL_LEFT, y, text, 12, _FAINT, bold=True)
    board.paste(mix(_PANEL, _FAINT, 0.3), (_PANEL_LEFT + round(text_width(text, 12)) + 10, y, _PANEL_RIGHT, y + 1))


def _paragraph(board: Image.Image, y: int, text: str, colour: Colour) -> None:
    for row, line in enumerate(textwrap.wrap(text, 20, break_long_words=False, break_on_hyphens=False)):
        _write(board, _PANEL_LEFT, y + 24 * row, line, size_to_fit(line, 18, WIDTH - _PANEL_LEFT - 10), colour)


def _column(index: int) -> int:
    return _FIELD // 2 + _STONE_STEP * (index - 4)


def _toward(scene: Scene, player: int, distance: float) -> int:
    """The height in the picture of a point that lies `distance` from the border, on a player's side."""
    return _MIDDLE + round(distance if player == scene.viewer else -distance)


def _put(board: Image.Image, sprite: Image.Image, x: float, y: float) -> None:
    board.paste(sprite, (round(x - sprite.width / 2), round(y - sprite.height / 2)), sprite)


def _write(board: Image.Image, left: float, y: int, text: str, size: int, colour: Colour, bold: bool = False) -> None:
    sprite = _lettering(text, size, colour, bold)
    _put(board, sprite, left - 2 + sprite.width / 2, y)


@functools.lru_cache(maxsize=512)
def _lettering(text: str, size: int, colour: Colour, bold: bool) -> Image.Image:
    pen = Pen(round(text_width(text, size)) + 4, 2 * size)
    pen.text((2, size), text, size, colour, "lm", bold)
    return pen.finish()


@functools.cache
def _free_slots(height: int) -> Image.Image:
    """The faint outline of a place where cards may go."""
    pen = Pen(cards.WIDTH, height)
    pen.box((0, 0, cards.WIDTH, height), 8, (0, 0, 0, 28), (*CREAM, 40), 1.5)
    return pen.finish()

"""The board as text: plain ASCII in 80 columns, with colour as an extra that carries no information of its own."""

import re
import textwrap

from schotten_env.rendering.scene import CLAN_BACK, TACTIC_BACK, GameLike, Scene, is_clan_card, scene_of

WIDTH = 79  # some consoles wrap a line that fills the 80th column
_COLUMN = 8
_MARGIN = " " * 3

# Numbers in the terminal's 256-colour table, all legible on both black and white.
_CLAN_COLOURS = {"R": 196, "G": 34, "B": 33, "Y": 178, "P": 135, "N": 130}
_TACTIC_COLOUR = 37
_CARD = re.compile(r"\b(?:[RGBYPN][1-9]|JOKER|SPY|SHIELD|BLIND|MUD|RECRUITER|STRATEGIST|BANSHEE|TRAITOR)\b")


def render_text(game: GameLike, viewer: int, reveal: bool = False, colour: bool = False) -> str:
    """The board as plain text.

    Args:
        game: A `Game`.
        viewer: The player at the bottom, whose hand is shown: 0 or 1.
        reveal: Whether to show both hands.
        colour: Whether to add ANSI colour codes.
    """
    text = draw_text(scene_of(game, viewer, reveal))
    return colour_cards(text) if colour else text


def draw_text(scene: Scene) -> str:
    """The lines of a scene, without colour."""
    near, far = scene.viewer, 1 - scene.viewer
    lines = [
        *_player(scene, far),
        "",
        *reversed(_side_rows(scene, far)),
        *_border_rows(scene),
        *_side_rows(scene, near),
        "",
        *_player(scene, near),
        "",
        *_summary(scene),
    ]
    return "\n".join(line.rstrip() for line in lines)


def colour_cards(text: str) -> str:
    """Any text, with ANSI codes that give each card's name its colour."""

    def paint(match: re.Match[str]) -> str:
        card = match[0]
        return f"\x1b[1;38;5;{_CLAN_COLOURS[card[0]] if is_clan_card(card) else _TACTIC_COLOUR}m{card}\x1b[0m"

    return _CARD.sub(paint, text)


def wrap(text: str, indent: str = "  ") -> list[str]:
    """A paragraph as lines that fit the board's width."""
    return textwrap.wrap(text, WIDTH, subsequent_indent=indent, break_on_hyphens=False)


def _row(cells: list[str], filler: str = " ") -> str:
    return _MARGIN + "".join(cell.center(_COLUMN, filler) for cell in cells)


def _side_rows(scene: Scene, player: int) -> list[str]:
    """A player's cards, from the border outward, and behind them the stones that the player has taken."""
    depth = max(stone.size for stone in scene.stones)
    rows = [_row([_slot(scene, player, index, slot) for index in range(len(scene.stones))]) for slot in range(depth)]
    taken = [f"[#{number}#]" if stone.owner == player else "" for number, stone in enumerate(scene.stones, 1)]
    return [*rows, _row(taken)] if any(taken) else rows


def _slot(scene: Scene, player: int, index: int, slot: int) -> str:
    stone = scene.stones[index]
    side = stone.sides[player]
    if slot >= len(side):
        return "." if stone.owner is None and slot < stone.size else ""
    return f">{side[slot]}<" if scene.newest == (player, index) and slot == len(side) - 1 else side[slot]


def _border_rows(scene: Scene) -> list[str]:
    """The stones between the two sides, with an arrow in the place of each that has been taken."""
    shapes = {None: "[ {} ]", scene.viewer: " vvv ", 1 - scene.viewer: " ^^^ "}
    rows = [_row([shapes[stone.owner].format(number) for number, stone in enumerate(scene.stones, 1)], "=")]
    for layer in range(max(len(stone.modes) for stone in scene.stones)):
        rows.append(_row([f"({stone.modes[layer]})" if layer < len(stone.modes) else "" for stone in scene.stones]))
    return rows


def _player(scene: Scene, player: int) -> list[str]:
    facts = [f"stones {scene.stones_held(player)}"]
    if scene.rules.tactics:
        facts.append(f"tactics played {scene.tactics_played[player]}")
    if scene.rules.rounds > 1:
        facts.append(f"points {scene.points[player]}")
    standing, hand = f"{scene.names[player]} ({', '.join(facts)}):", _hand(scene.hands[player])
    line = f"{standing}  {hand}"
    return [line] if len(line) <= WIDTH else [standing, *wrap(_MARGIN + hand, _MARGIN)]


def _hand(cards: tuple[str, ...]) -> str:
    hidden = [f"{cards.count(back)} {back}" for back in (CLAN_BACK, TACTIC_BACK) if back in cards]
    if hidden:
        return " + ".join(hidden) + (" card" if len(cards) == 1 else " cards")
    return " ".join(cards) or "no cards"


def _summary(scene: Scene) -> list[str]:
    table = [f"Round {scene.round} of {scene.rules.rounds}."] if scene.rules.rounds > 1 else []
    table.append(f"Clan deck {scene.clan_deck}.")
    if scene.rules.tactics:
        table.append(f"Tactic deck {scene.tactic_deck}.")
    if scene.discard:
        table.append(f"Discards: {' '.join(scene.discard)}.")
    last_move = f"Last move: {scene.last_move}. " if scene.last_move else ""
    return [*wrap(" ".join(table)), *wrap(f"{last_move}{scene.status}.")]

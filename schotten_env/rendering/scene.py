"""What one player may see of a game. The renderers are given only this, so neither can show a hidden card."""

import dataclasses
import unicodedata
from collections.abc import Callable
from typing import Any, Protocol

from schotten_env.core.notation import CARD_NAMES
from schotten_env.engine.cards import CLAN_CARDS
from schotten_env.errors import SchottenError, clipped, shown
from schotten_env.rules import Rules

CLAN_BACK, TACTIC_BACK = "clan", "tactic"  # in place of the name of a card that lies face down
NAME_LENGTH = 26

Spelling = Callable[[str], str]  # from a player's name to the way that it is shown

_DECISIONS = {
    "play": "to play",
    "strategist": "to use the Strategist",
    "banshee": "to use the Banshee",
    "traitor": "to use the Traitor",
    "recruiter_draw": "to draw for the Recruiter",
    "recruiter_return": "to return a card",
    "draw": "to draw",
}
_ENDINGS = {
    "adjacent": "three adjacent stones",
    "five": "five stones",
    "stalemate": "stalemate",
    "points": "on points",
    "forfeit": "by forfeit",
}


class GameLike(Protocol):
    """What the renderers need of a `Game`. They cannot import it, since it imports them."""

    @property
    def rules(self) -> Rules: ...

    def to_dict(self) -> dict[str, Any]: ...


@dataclasses.dataclass(frozen=True)
class Stone:
    """One stone. `sides` goes by player number, each in the order of play."""

    sides: tuple[tuple[str, ...], ...]
    modes: tuple[str, ...]
    owner: int | None

    @property
    def size(self) -> int:
        """How many cards complete a side."""
        return 4 if "MUD" in self.modes else 3


@dataclasses.dataclass(frozen=True)
class Scene:
    """A position as `viewer` sees it. Pairs go by player number."""

    rules: Rules
    viewer: int
    names: tuple[str, ...]
    hands: tuple[tuple[str, ...], ...]
    stones: tuple[Stone, ...]
    clan_deck: int
    tactic_deck: int
    discard: tuple[str, ...]
    tactics_played: tuple[int, ...]
    points: tuple[int, ...]
    round: int
    to_move: int | None
    status: str
    last_move: str | None
    newest: tuple[int, int] | None  # the player and stone whose side ends with the card played last

    def stones_held(self, player: int) -> int:
        return sum(stone.owner == player for stone in self.stones)

    def unplayed_clan_cards(self) -> list[str]:
        """Those that lie neither at a stone nor in the discard pile."""
        played = {card for stone in self.stones for side in stone.sides for card in side} | {*self.discard}
        return [card for card in CARD_NAMES[:CLAN_CARDS] if card not in played]


def short_name(name: str) -> str:
    """A player's name in a few printable ASCII characters, which any console and the bundled font can show."""
    letters = (letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    return clipped("".join(letter if " " <= letter <= "~" else "?" for letter in letters), NAME_LENGTH)


def scene_of(
    game: GameLike,
    viewer: int,
    reveal: bool = False,
    names: tuple[str, ...] | None = None,
    spell: Spelling = short_name,
) -> Scene:
    """The game from `viewer`'s seat. `reveal` turns the other hand face up."""
    if viewer not in (0, 1):
        raise SchottenError(f"The viewer must be player 0 or 1, not {shown(viewer)}.")
    position = game.to_dict()
    names = tuple(spell(name) for name in names or ("Player 0", "Player 1"))
    if names[0] == names[1]:
        names = tuple(spell(f"{name} #{player}") for player, name in enumerate(names))
    over, last_move = position["phase"] == "over", position["last_move"]
    return Scene(
        rules=game.rules,
        viewer=int(viewer),
        names=names,
        hands=tuple(_hand(hand, reveal or player == viewer) for player, hand in enumerate(position["hands"])),
        stones=tuple(map(_stone, position["stones"])),
        clan_deck=len(position["clan_deck"]),
        tactic_deck=len(position["tactic_deck"]),
        discard=tuple(position["discard"]),
        tactics_played=tuple(position["tactics_played"]),
        points=tuple(position["points"]),
        round=position["rounds_played"] + (not over or position["ending"] == "forfeit"),
        to_move=None if over else position["to_move"],
        status=_status(position, names),
        last_move=last_move if reveal or last_move is None else public_move(last_move),
        newest=_newest(position),
    )


def public_move(move: str) -> str:
    """A move as the other player sees it: the Recruiter's cards go back face down."""
    verb, _, card = move.partition(" ")
    return f"return a {_back(card)} card" if verb == "return" else move


def is_clan_card(name: str) -> bool:
    return name[-1].isdigit()


def _back(card: str) -> str:
    return CLAN_BACK if is_clan_card(card) else TACTIC_BACK


def _hand(cards: list[str], face_up: bool) -> tuple[str, ...]:
    return tuple(cards if face_up else map(_back, cards))


def _stone(entry: dict[str, Any]) -> Stone:
    return Stone(tuple(map(tuple, entry["sides"])), tuple(sorted(entry["modes"])), entry["owner"])


def _newest(position: dict[str, Any]) -> tuple[int, int] | None:
    places = [
        (player, index)
        for index, stone in enumerate(position["stones"])
        for player, side in enumerate(stone["sides"])
        if side and side[-1] == position["play_order"][-1]
    ]
    return places[0 if position["jokers_reversed"] else -1] if places else None


def _status(position: dict[str, Any], names: tuple[str, ...]) -> str:
    if position["phase"] != "over":
        return f"{names[position['to_move']]} {_DECISIONS[position['phase']]}"
    outcome = "A draw" if position["winner"] is None else f"{names[position['winner']]} won"
    return f"{outcome} ({_ENDINGS[position['ending']]})"

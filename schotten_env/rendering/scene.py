"""What one player may see of a game. The renderers are given only this, so neither can show a hidden card."""

import dataclasses
import unicodedata
from collections.abc import Callable
from typing import Protocol

from schotten_env.core.notation import CARD_NAMES, card_name
from schotten_env.engine.bits import members_of
from schotten_env.engine.cards import CLAN_CARDS, face
from schotten_env.engine.state import ENDING_NAMES, NOBODY, PHASE_NAMES, STONES, State, States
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
    """What is needed of a `Game`, which draws itself and so stands above this."""

    @property
    def rules(self) -> Rules: ...
    @property
    def last_move(self) -> str | None: ...
    def get_state(self) -> States: ...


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
    """A player's name in a few ASCII characters, which any console and the bundled font can show, and none obeys."""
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
    state = game.get_state()[0]
    names = tuple(spell(name) for name in names or ("Player 0", "Player 1"))
    if names[0] == names[1]:
        names = tuple(spell(f"{name} #{player}") for player, name in enumerate(names))
    over = PHASE_NAMES[state["phase"]] == "over"
    return Scene(
        rules=game.rules,
        viewer=int(viewer),
        names=names,
        hands=tuple(_hand(state, player, reveal or player == viewer) for player in range(2)),
        stones=tuple(_stone(state, stone) for stone in range(STONES)),
        clan_deck=int(state["deck_sizes"][0]),
        tactic_deck=int(state["deck_sizes"][1]),
        discard=tuple(map(card_name, sorted(map(face, members_of(state["discard"]))))),
        tactics_played=tuple(state["tactics_played"].tolist()),
        points=tuple(state["points"].tolist()),
        round=int(state["rounds_played"]) + (not over or ENDING_NAMES[state["ending"]] == "forfeit"),
        to_move=None if over else int(state["to_move"]),
        status=_result(state, names) if over else _decision(state, names),
        last_move=game.last_move if reveal or game.last_move is None else public_move(game.last_move),
        newest=_newest(state),
    )


def public_move(move: str) -> str:
    """A move as the other player sees it: the Recruiter's cards go back face down."""
    verb, _, card = move.partition(" ")
    if verb != "return":
        return move
    return f"return a {CLAN_BACK if is_clan_card(card) else TACTIC_BACK} card"


def is_clan_card(name: str) -> bool:
    return name[-1].isdigit()


def _hand(state: State, player: int, face_up: bool) -> tuple[str, ...]:
    cards = sorted(face(card) for card in members_of(state["hands"][player]))
    if face_up:
        return tuple(card_name(card) for card in cards)
    return tuple(CLAN_BACK if card < CLAN_CARDS else TACTIC_BACK for card in cards)


def _stone(state: State, stone: int) -> Stone:
    in_order = [sorted(members_of(side), key=state["play_order"].__getitem__) for side in state["sides"][:, stone]]
    return Stone(
        sides=tuple(tuple(card_name(face(card)) for card in side) for side in in_order),
        modes=tuple(mode.upper() for mode in ("blind", "mud") if stone in members_of(state[mode])),
        owner=next((player for player in range(2) if stone in members_of(state["owned"][player])), None),
    )


def _newest(state: State) -> tuple[int, int] | None:
    card = int(state["play_order"].argmax())
    places = ((player, stone) for player in range(2) for stone in range(STONES))
    return next((place for place in places if card in members_of(state["sides"][place])), None)


def _decision(state: State, names: tuple[str, ...]) -> str:
    return f"{names[state['to_move']]} {_DECISIONS[PHASE_NAMES[state['phase']]]}"


def _result(state: State, names: tuple[str, ...]) -> str:
    outcome = "A draw" if state["winner"] == NOBODY else f"{names[state['winner']]} won"
    return f"{outcome} ({_ENDINGS[ENDING_NAMES[state['ending']]]})"

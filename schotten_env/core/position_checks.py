"""Signs that a real table was miscopied: positions that the reader accepts, but that play cannot reach.

Each is a `Slip`. One that leaves the true table uncertain stops advice and play. Any other is only a warning, since
puzzles are made so on purpose, and advice for the table as it is written is right.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from schotten_env.core.places import is_unknown
from schotten_env.core.states import copy_of
from schotten_env.engine.bits import members_of
from schotten_env.engine.calls import claimable
from schotten_env.engine.cards import CLAN_DECK, JOKERS, RECRUITER, TACTICS
from schotten_env.engine.state import BASE_HAND, OVER, PLAY, STONES, TACTIC_HAND, State, States
from schotten_env.engine.table import VICTORIES
from schotten_env.engine.turns import RECRUITER_RETURNS
from schotten_env.errors import warn


class Slip(NamedTuple):
    words: str
    stops: bool = False
    stones: int = 0  # the set of stones that it is about
    player: int | None = None  # whose hand or count it is about
    in_a_file: str = ""  # how to fix it in a position file

    @property
    def text(self) -> str:
        return f"{self.words} {self.in_a_file}".rstrip()


def find_slips(states: States, written: Mapping[str, Any], seat: int | None = None) -> list[Slip]:
    """Every slip, addressed to the player in `seat`, or else to the author of `written`, which gave `states`."""
    if states[0]["phase"] == OVER:
        return []
    table = _Table(states[0], written, seat)
    return [*table.uncertain(), *table.claims(states), *table.cards_played()]


def warn_of_stopping_slips(states: States, written: Mapping[str, Any], source: str) -> tuple[str, ...]:
    """Warn of the slips that stop play, and return their texts. Finding those needs no compiled code."""
    slips = () if states[0]["phase"] == OVER else _Table(states[0], written, None).uncertain()
    if texts := tuple(slip.text for slip in slips if slip.stops):
        warn(f"{source}: {' '.join(texts)}")
    return texts


def _authors_seat(written: Mapping[str, Any], state: State) -> int:
    """Whom to call "you": the one player whose hand is named, or else the player to move."""
    if "viewer" in written:
        return int(written["viewer"])
    named = [not any(map(is_unknown, hand)) and len(hand) > 0 for hand in written["hands"]]
    return named.index(True) if sum(named) == 1 else int(state["to_move"])


class _Table:
    """The checks of one position."""

    def __init__(self, state: State, written: Mapping[str, Any], seat: int | None) -> None:
        self.state, self.written = state, written
        seat = _authors_seat(written, state) if seat is None else seat
        self.who, self.whose = (pair[:: 1 - 2 * seat] for pair in (("you", "they"), ("your", "their")))
        self.hands: list[int] = state["hands"].tolist()
        self.sides: list[list[int]] = state["sides"].tolist()
        self.laid = [sum(sides) for sides in self.sides]  # no card is in two sets, so their sum is their union
        self.is_hidden = [any(map(is_unknown, hand)) for hand in written["hands"]]
        self.face_up = int(state["on_table"] | state["discard"])
        self.spent = _count(self.face_up & TACTICS)

    def uncertain(self) -> Iterator[Slip]:
        yield from self._victory()
        yield from self._hand_sizes()
        if self.state["tactics"]:
            yield from self._tactics_played()
            yield from self._jokers()

    def claims(self, states: States) -> Iterator[Slip]:
        owned, complete = self.state["owned"].tolist(), self.state["complete"].tolist()
        for player in range(2):
            reopened, who, whose = copy_of(states), self.who[player], self.whose[player]
            reopened["owned"], reopened["completed_first"][0, player] = 0, owned[player]  # so a tie is no slip
            if early := owned[player] & ~complete[player]:
                yield Slip(f"{who.title()} hold {_stones(early)}, where {whose} side is not complete.", stones=early)
            if unproved := owned[player] & complete[player] & ~claimable(reopened, player):
                words = f"{who.title()} hold {_stones(unproved)}, where {whose} side is beaten or still can be."
                yield Slip(words, stones=unproved)

    def cards_played(self) -> Iterator[Slip]:
        """Players take turns. A tactic card shifts the counts by two at most, and a pass by any number."""
        counts = [_count(cards) for cards in self.laid]
        behind, state = counts.index(min(counts)), self.state
        unclaimed = set(range(STONES)) - set(members_of(state["owned"][0] | state["owned"][1]))
        room = sum(3 + (stone in members_of(state["mud"])) - _count(self.sides[behind][stone]) for stone in unclaimed)
        tactics_held = _count(self.hands[behind] & TACTICS) + self.spent + RECRUITER_RETURNS
        may_lack_clan_cards = tactics_held >= TACTIC_HAND or state["deck_sizes"][CLAN_DECK] <= RECRUITER_RETURNS
        may_have_passed = room <= self.spent or (state["tactics"] and may_lack_clan_cards)
        leader_is_next = bool(state["to_move"] != behind and state["phase"] == PLAY)
        if max(counts) - min(counts) + leader_is_next > 1 + 2 * self.spent and not may_have_passed:
            next_too = f", and {self.who[1 - behind]} are to move" * leader_is_next
            yield Slip(
                f"{self.who[1 - behind].title()} have {max(counts)} cards on the table and {self.who[behind]} have "
                f"{min(counts)}{next_too}, but players take turns.",
                player=1 - behind,
            )

    def _victory(self) -> Iterator[Slip]:
        for who, owned in zip(self.who, self.state["owned"].tolist(), strict=True):
            if VICTORIES[owned]:
                yield Slip(f"{who.title()} have already won, with {_stones(owned)}. Take a claim back.", True, owned)

    def _hand_sizes(self) -> Iterator[Slip]:
        """A short hand is an error in a copied table, whose deck would get the missing cards, but not in a puzzle."""
        state, sizes = self.state, [_count(hand) for hand in self.hands]
        full, left = TACTIC_HAND if state["tactics"] else BASE_HAND, state["deck_sizes"].sum()
        recruiter_fell_short = left == 1 and RECRUITER in members_of(state["discard"])  # it drew one, and returned two
        for player, size in enumerate(sizes):
            is_in_mid_turn = player == state["to_move"] and state["phase"] != PLAY
            if size == full or is_in_mid_turn or (size < full and not left) or size == full - recruiter_fell_short:
                continue
            text = f"{self.whose[player].title()} hand has {size} of its {full} cards."
            is_copied = (self.is_hidden[player] or not size) and "clan_deck" not in self.written
            if is_copied and (size != sizes[1 - player] or not size):
                advice = "Give each card, as \"?\" if it is unseen. For a puzzle, list 'clan_deck'."
                yield Slip(text, True, player=player, in_a_file=advice)
            else:
                yield Slip(text, player=player)

    def _tactics_played(self) -> Iterator[Slip]:
        """The table does not show who played a combat mode or a ruse, and that decides who may play the next."""
        played: list[int] = self.state["tactics_played"].tolist()
        troops = [_count(cards & TACTICS) for cards in self.laid]
        stops = bool(TACTICS & ~self.face_up) and not self._is_composed("tactics_played")
        if sum(played) != self.spent:
            text = f"The tactics played should add up to the {self.spent} on the table and in the discards."
            stops |= bool(TACTICS & ~self.face_up) and sum(played) < _count(self.state["on_table"] & TACTICS)
        elif played[0] < troops[0] or played[1] < troops[1]:
            text = "The tactics played should count each troop for the player on whose side it lies."
        elif abs(played[0] - played[1]) > 1:
            text = f"The tactics played are {max(played)} against {min(played)}, but nobody may get two ahead."
        else:
            return
        yield Slip(f"{text} Say how many each player has played.", stops, in_a_file="The key is 'tactics_played'.")

    def _jokers(self) -> Iterator[Slip]:
        played, shown = self.state["joker_played"].tolist(), [_count(cards & JOKERS) for cards in self.laid]
        if 2 in shown:
            player = shown.index(2)
            stones = sum(1 << stone for stone, side in enumerate(self.sides[player]) if side & JOKERS)
            yield Slip(
                f"{self.who[player].title()} have both Jokers, but each player may play only one.", False, stones
            )
        elif sum(played) != _count(self.face_up & JOKERS) or played[0] < shown[0] or played[1] < shown[1]:
            is_held = any(hand & JOKERS and not hidden for hand, hidden in zip(self.hands, self.is_hidden, strict=True))
            yield Slip(
                "The Jokers played do not match those on the table and in the discards. Say who has played one, "
                "and put any that is spent in the discards.",
                is_held and not self._is_composed("joker_played"),
                in_a_file="The key is 'joker_played'.",
            )

    def _is_composed(self, key: str) -> bool:
        """Whether tactic cards may be in the discards only to be out of a puzzle's way."""
        return "tactic_deck" in self.written and (key in self.written or not any(self.is_hidden))


def _count(members: Any) -> int:
    return (int(members) % (1 << 64)).bit_count()


def _stones(stones: int) -> str:
    *others, last = (str(stone + 1) for stone in members_of(stones))
    return f"stones {', '.join(others)} and {last}" if others else f"stone {last}"

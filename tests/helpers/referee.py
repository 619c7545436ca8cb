"""A second, plain implementation of the rules, on card names and move texts. Shares no code with the engine."""

import dataclasses

from referee_formations import CLAN, MODES, RUSES, TACTICS, TROOPS, is_clan, wins_stone

DEFAULT_RULES = {"tactics": False, "expert": False, "rounds": 1, "scoring": "stones"}


@dataclasses.dataclass
class Stone:
    sides: list
    modes: list
    owner: int | None
    completed: list  # the players whose sides are complete, the longest first

    def is_complete(self, player):
        return len(self.sides[player]) == (4 if "MUD" in self.modes else 3)

    def note_completions(self):
        self.completed = [player for player in self.completed if self.is_complete(player)]
        self.completed += [player for player in (0, 1) if self.is_complete(player) and player not in self.completed]


class Referee:
    """Plays on from a position at the start of a turn. It has no dice: between rounds it waits for `deal`."""

    def __init__(self, position):
        self.rules = DEFAULT_RULES | position["rules"]
        self.hand_size = 7 if self.rules["tactics"] else 6
        self.points = list(position.get("points", [0, 0]))
        self.rounds_played = position.get("rounds_played", 0)
        self.opener = position["to_move"]
        self.winner = None
        self.round_endings = []
        self._load(position)

    def _load(self, position):
        self.to_move = position["to_move"]
        self.hands = [list(hand) for hand in position["hands"]]
        self.decks = {"clan": list(position["clan_deck"]), "tactic": list(position["tactic_deck"])}
        self.discard = list(position["discard"])
        self.stones = []
        for stone in position["stones"]:
            first = [] if stone["first_complete"] is None else [stone["first_complete"]]
            self.stones.append(Stone([*map(list, stone["sides"])], list(stone["modes"]), stone["owner"], first))
            self.stones[-1].note_completions()
        troops = [[card for stone in self.stones for card in stone.sides[p] if card in TROOPS] for p in (0, 1)]
        self.tactics_played = list(position.get("tactics_played", map(len, troops)))
        self.joker_played = list(position.get("joker_played", ["JOKER" in cards for cards in troops]))
        self.quiet_passes = position.get("quiet_passes", 0)
        self.claimed = position.get("claimed_this_turn", False)
        self.phase = "play"
        self.draws_left = self.returns_left = 0

    def deal(self, position):
        """Start the next round from this deal, which must be a proper one."""
        assert self.phase == "deal"
        self.opener = 1 - self.opener
        self._load(position)
        assert self.to_move == self.opener
        assert [len(hand) for hand in self.hands] == [self.hand_size] * 2
        assert sorted(self.hands[0] + self.hands[1] + self.decks["clan"]) == sorted(CLAN)
        assert sorted(self.decks["tactic"]) == sorted(TACTICS if self.rules["tactics"] else [])
        assert all(stone == Stone([[], []], [], None, []) for stone in self.stones)
        assert not any([*self.discard, *self.tactics_played, *self.joker_played, self.quiet_passes, self.claimed])

    @property
    def is_over(self):
        return self.phase == "over"

    # Questions.

    def unclaimed(self):
        return [index for index, stone in enumerate(self.stones) if stone.owner is None]

    def with_room(self):
        return [index for index in self.unclaimed() if not self.stones[index].is_complete(self.to_move)]

    def within_reach(self, player):
        """(card, stone) for that player's cards on unclaimed stones."""
        return [(card, index) for index in self.unclaimed() for card in self.stones[index].sides[player]]

    def claimable(self, player):
        gone = {card for stone in self.stones for side in stone.sides for card in side} | set(self.discard)
        unplayed = [card for card in CLAN if card not in gone]
        return [
            index
            for index, stone in enumerate(self.stones)
            if stone.owner is None
            and wins_stone(
                stone.sides[player], stone.sides[1 - player], stone.modes, unplayed, stone.completed[:1] == [player]
            )
        ]

    def legal_moves(self):
        if self.phase == "play":
            return self._plays()
        if self.phase in ("draw", "recruiter_draw"):
            return {"draw clan", "draw tactic"}
        if self.phase == "recruiter_return":
            return {f"return {card}" for card in self.hands[self.to_move]}
        return set() if self.is_over else self._ruse_choices(self.phase.upper())

    def _plays(self):
        me, hand = self.to_move, self.hands[self.to_move]
        moves = {f"{card}@{index + 1}" for card in hand if is_clan(card) for index in self.with_room()} or {"pass"}
        if self.tactics_played[me] > self.tactics_played[1 - me]:
            return moves
        for card in hand:
            if card in TROOPS and not (card == "JOKER" and self.joker_played[me]):
                moves |= {f"{card}@{index + 1}" for index in self.with_room()}
            elif card in MODES:
                moves |= {f"{card}@{index + 1}" for index in self.unclaimed()}
            elif card in RUSES and (any(self.decks.values()) if card == "RECRUITER" else self._ruse_choices(card)):
                moves.add(card)
        return moves

    def _ruse_choices(self, ruse):
        mine, theirs = self.within_reach(self.to_move), self.within_reach(1 - self.to_move)
        if ruse == "BANSHEE":
            return {f"discard {card}" for card, _ in theirs}
        if ruse == "TRAITOR":
            return {f"move {card}@{to + 1}" for card, _ in theirs if is_clan(card) for to in self.with_room()}
        moves = {f"move {card}@{to + 1}" for card, source in mine for to in self.with_room() if to != source}
        return moves | {f"discard {card}" for card, _ in mine}

    # Moves.

    def play(self, move):
        verb, _, rest = move.rpartition(" ")
        card, _, number = rest.partition("@")
        stone = self.stones[int(number) - 1] if number else None
        if verb == "draw":
            self._draw(rest)
            self._recruit() if self.phase == "recruiter_draw" else self._next_turn()
        elif verb == "return":
            self._return(card)
        elif verb:
            self._relocate(card, stone)
        elif move == "pass":
            self._finish_turn(passed=True)
        else:
            self._play_card(card, stone)

    def _play_card(self, card, stone):
        self.hands[self.to_move].remove(card)
        self.tactics_played[self.to_move] += not is_clan(card)
        self.joker_played[self.to_move] |= card == "JOKER"
        if stone is not None:
            (stone.modes if card in MODES else stone.sides[self.to_move]).append(card)
            stone.note_completions()
            self._finish_turn()
            return
        self.discard.append(card)
        self.phase = card.lower()
        if card == "RECRUITER":
            self.draws_left = 3
            self._recruit()

    def _relocate(self, card, destination):
        holder = self.to_move if self.phase == "strategist" else 1 - self.to_move
        (source,) = {index for found, index in self.within_reach(holder) if found == card}
        self.stones[source].sides[holder].remove(card)
        self.stones[source].note_completions()
        if destination is None:
            self.discard.append(card)
        else:
            destination.sides[self.to_move].append(card)
            destination.note_completions()
        self._finish_turn()

    def _draw(self, deck):
        self.hands[self.to_move].append(self.decks[deck].pop(0))
        self.draws_left -= self.phase == "recruiter_draw"

    def _stocked_decks(self):
        return [name for name, cards in self.decks.items() if cards]

    def _recruit(self):
        self.phase = "recruiter_draw"
        while self.draws_left and len(self._stocked_decks()) == 1:
            self._draw(*self._stocked_decks())
        if not self.draws_left or not self._stocked_decks():
            self.phase, self.returns_left = "recruiter_return", min(2, len(self.hands[self.to_move]))

    def _return(self, card):
        self.hands[self.to_move].remove(card)
        self.decks["clan" if is_clan(card) else "tactic"].append(card)
        self.returns_left -= 1
        if not self.returns_left:
            self._finish_turn()

    def _finish_turn(self, passed=False):
        if not self.rules["expert"] and self._claim_and_win():
            return
        self.quiet_passes = self.quiet_passes + 1 if passed and not self.claimed else 0
        if self.quiet_passes == 2:
            self._end_round(_leader(self._stones_held()), "stalemate")
            return
        decks = self._stocked_decks() if len(self.hands[self.to_move]) < self.hand_size else []
        if len(decks) == 2:
            self.phase = "draw"
            return
        if decks:
            self._draw(*decks)
        self._next_turn()

    def _next_turn(self):
        self.to_move, self.phase, self.claimed = 1 - self.to_move, "play", False
        if self.rules["expert"]:
            self._claim_and_win()

    def _claim_and_win(self):
        for index in self.claimable(self.to_move):
            self.stones[index].owner = self.to_move
            self.claimed = True
        row = "".join("x" if stone.owner == self.to_move else "-" for stone in self.stones)
        won = "xxx" in row or row.count("x") >= 5
        if won:
            self._end_round(self.to_move, "adjacent" if "xxx" in row else "five")
        return won

    def _stones_held(self):
        return [sum(stone.owner == player for stone in self.stones) for player in (0, 1)]

    def _end_round(self, winner, ending):
        for player, held in enumerate(self._stones_held()):
            self.points[player] += 5 if self.rules["scoring"] == "publisher" and player == winner else held
        self.rounds_played += 1
        self.round_endings.append(ending)
        self.round_winner = winner
        if self.rounds_played < self.rules["rounds"]:
            self.phase = "deal"
        else:
            self.phase = "over"
            self.winner = winner if self.rules["rounds"] == 1 else _leader(self.points)


def _leader(scores):
    return None if scores[0] == scores[1] else scores.index(max(scores))

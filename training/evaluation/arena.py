"""Playing games between two agents, each deal from both seats.

A match is cut into pieces whose sizes and seeds follow from the match alone. So memory is bounded, and it does not
matter which process plays which piece.
"""

import dataclasses
from collections.abc import Iterator

import numpy as np

from schotten_env.bots.base import act_unchecked
from schotten_env.core.deals import dealt_states
from schotten_env.core.observations import observe_movers
from schotten_env.core.states import seeds_from
from schotten_env.engine.state import States
from schotten_env.errors import one_of
from schotten_env.records import Record
from schotten_env.rules import Rules
from training.agents.names import ProgramName, UserName, parse_agent, without_noise
from training.agents.players import Entrant
from training.agents.processes import ending_processes
from training.evaluation.referee import Outcome, Piece, Referee
from training.public_names import public_name
from training.torch_state import one_torch_thread


def first_deal_seed(seed: int, stream: int = 0) -> int:
    """Scrambled, so that seeds 0 and 1 share no deals with each other or with training. It fits a JSON double."""
    return int(np.random.SeedSequence(seed, spawn_key=[stream]).generate_state(1, np.uint64)[0]) >> 12


@dataclasses.dataclass
class Arena:
    """The entrants and rules of an evaluation: all that a process needs to play any of its pieces."""

    entrants: list[Entrant]
    rules: Rules
    keep_records: bool = False
    illegal: str = "raise"

    def __post_init__(self) -> None:
        one_of("'illegal'", self.illegal, ("raise", "forfeit", "random"))

    def pieces(self, entrants: tuple[int, int], games: int, first_seed: int) -> Iterator[Piece]:
        size, deals = min(self.entrants[index].deals_at_once for index in entrants), games // 2
        for start in range(0, deals, size):
            yield Piece(entrants, first_seed + start, min(size, deals - start))

    def warm_up(self) -> None:
        """Have the built-in agents load their machine code now, or that would count as thinking."""
        opening = observe_movers(self._deal(Piece((0, 0), 0, 1))[:1], self.rules.tactics)
        for entrant in self.entrants:
            if entrant.source and not isinstance(
                without_noise(parse_agent(entrant.source.name)), UserName | ProgramName
            ):
                act_unchecked(entrant.source.make(0), opening)

    def play(self, piece: Piece) -> Outcome:
        entrants = [self.entrants[index] for index in piece.entrants]
        with one_torch_thread(), ending_processes():
            return Referee(piece, self._deal(piece), self.illegal, self._records(piece)).play(entrants)

    def _records(self, piece: Piece) -> list[Record]:
        agent, opponent = (public_name(self.entrants[index].name) for index in piece.entrants)
        seeds = range(piece.first_seed, piece.first_seed + piece.deals) if self.keep_records else ()
        return [
            Record(self.rules, seed, names, []) for seed in seeds for names in ((agent, opponent), (opponent, agent))
        ]

    def _deal(self, piece: Piece) -> States:
        return dealt_states(seeds_from(piece.first_seed, piece.deals).repeat(2), self.rules)

"""Playing games between two agents, each deal from both seats.

A match is cut into chunks whose sizes and seeds follow from the match alone. So memory is bounded, and it does not
matter which process plays which chunk.
"""

import dataclasses
from collections.abc import Iterator

import numpy as np

from schotten_env.bots.base import ask
from schotten_env.bots.specs import AgentSource
from schotten_env.errors import one_of
from schotten_env.games import Games
from schotten_env.records import Record
from schotten_env.rules import Rules
from training.agents.processes import ending_processes
from training.evaluation.referee import Chunk, Outcome, Referee
from training.public_names import public_name
from training.torch_state import one_torch_thread


def first_deal_seed(seed: int, stream: int = 0) -> int:
    """Scrambled, so that seeds 0 and 1 share no deals with each other or with training. It fits a JSON double."""
    return int(np.random.SeedSequence(seed, spawn_key=[stream]).generate_state(1, np.uint64)[0]) >> 12


@dataclasses.dataclass
class Arena:
    """The participants and rules of an evaluation: all that a process needs to play any of its chunks."""

    participants: list[AgentSource]
    rules: Rules
    keep_records: bool = False
    illegal: str = "raise"

    def __post_init__(self) -> None:
        one_of("'illegal'", self.illegal, ("raise", "forfeit", "random"))

    def chunks(self, participants: tuple[int, int], games: int, first_seed: int) -> Iterator[Chunk]:
        size, deals = min(self.participants[index].deals_at_once for index in participants), games // 2
        for start in range(0, deals, size):
            yield Chunk(participants, first_seed + start, min(size, deals - start))

    def warm_up(self) -> None:
        """Have the built-in agents load their machine code now, or that would count as thinking."""
        opening = Games(1, 0, **self.rules.to_dict()).observe()
        for source in self.participants:
            if source.build and not source.runs_code:
                ask(source.make(0), opening)

    def play(self, chunk: Chunk) -> Outcome:
        participants = [self.participants[index] for index in chunk.participants]
        with one_torch_thread(), ending_processes():
            return Referee(chunk, self._deal(chunk), self.illegal, self._records(chunk)).play(participants)

    def _records(self, chunk: Chunk) -> list[Record]:
        agent, opponent = (public_name(self.participants[index].name) for index in chunk.participants)
        seeds = range(chunk.first_seed, chunk.first_seed + chunk.deals) if self.keep_records else ()
        return [
            Record(self.rules, seed, names, []) for seed in seeds for names in ((agent, opponent), (opponent, agent))
        ]

    def _deal(self, chunk: Chunk) -> Games:
        return Games(2 * chunk.deals, (chunk.first_seed + np.arange(chunk.deals)).repeat(2), **self.rules.to_dict())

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
from training.evaluation.referee import Chunk, Outcome, Pair, Referee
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

    def names(self, pair: Pair) -> list[str]:
        return [self.participants[index].name for index in pair]

    def chunks(self, pair: Pair, games: int, first_seed: int) -> Iterator[Chunk]:
        size, deals = min(self.participants[index].deals_at_once for index in pair), games // 2
        for start in range(0, deals, size):
            yield Chunk(pair, first_seed + start, min(size, deals - start))

    def warm_up(self) -> None:
        """Have the built-in agents load their machine code now, or that would count as thinking."""
        opening = Games(1, 0, **self.rules.to_dict()).observe()
        for source in self.participants:
            if source.build and not source.runs_code:
                ask(source.make(0), opening)

    def play(self, chunk: Chunk) -> Outcome:
        seeds = (chunk.first_seed + np.arange(chunk.deals)).repeat(2)
        games, records = Games(len(seeds), seeds, **self.rules.to_dict()), []
        if self.keep_records:
            agent, opponent = map(public_name, self.names(chunk.participants))
            seatings = [(agent, opponent), (opponent, agent)]
            records = [Record(self.rules, seed, seatings[game % 2], []) for game, seed in enumerate(seeds.tolist())]
        participants = [self.participants[index] for index in chunk.participants]
        with one_torch_thread(), ending_processes():
            return Referee(chunk, games, self.illegal, records).play(participants)

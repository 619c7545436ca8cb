"""Predictive CFR+ (Farina, Kroer and Sandholm, 2021), with alternating updates and a quadratic average."""

from collections.abc import Iterator

import numpy as np

from schotten_env.compiling import compiled_kernel
from schotten_env.engine.state import States
from schotten_env.type_aliases import Doubles
from training.exact.sequence_form import SequenceForm, fill_plan


def average_plans(game: SequenceForm) -> Iterator[Doubles]:
    """Both players' average plan after each iteration, without end. It is one array, changed in place."""
    counts = game.infostates["actions"]
    policy = np.concatenate([np.ones(2), np.repeat(1 / counts, counts)])
    plan = game.plan(policy)
    average, regrets, utilities = plan.copy(), np.zeros_like(plan), np.empty_like(plan)
    iteration, weights = 0, 1e-9  # the uniform plan keeps a share, so that every information state has a policy
    while True:
        iteration += 1
        weights += iteration**2
        for player, treeplex in enumerate(game.treeplexes):
            _match_regrets(treeplex, game.utilities(plan, player, utilities), regrets, policy)
            fill_plan(treeplex, policy, plan)
        _move_towards(average, plan, iteration**2 / weights)
        yield average


@compiled_kernel
def _match_regrets(treeplex: States, utilities: Doubles, regrets: Doubles, policy: Doubles) -> None:
    """One step of predictive regret matching+ in each information state, which expects the latest regrets again."""
    for index in range(len(treeplex) - 1, -1, -1):
        infostate, value, total = treeplex[index], 0.0, 0.0
        for sequence in range(infostate.first, infostate.stop):
            value += policy[sequence] * utilities[sequence]
        utilities[infostate.parent] += value
        for sequence in range(infostate.first, infostate.stop):
            regret = utilities[sequence] - value
            regrets[sequence] = max(regrets[sequence] + regret, 0.0)
            utilities[sequence] = max(regrets[sequence] + regret, 0.0)
            total += utilities[sequence]
        for sequence in range(infostate.first, infostate.stop if total > 0 else 0):
            policy[sequence] = utilities[sequence] / total


@compiled_kernel
def _move_towards(average: Doubles, plan: Doubles, share: float) -> None:
    for sequence in range(len(plan)):
        average[sequence] += share * (plan[sequence] - average[sequence])

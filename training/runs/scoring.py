"""The periodic evaluation, with its deals shared out so that no rank waits idle."""

import torch

from training.evaluation.arena import Arena, first_deal_seed
from training.evaluation.intervals import PairedScore
from training.evaluation.players import Entrant
from training.networks import Policy
from training.networks.agent import NetworkAgent
from training.runs.plan import Plan
from training.runs.team import Team

# Not the stream of `schotten eval`, so that it never judges `best` on the deals that picked it.
TRAINING_STREAM = 2**31


def current_score(policy: Policy, plan: Plan, team: Team) -> PairedScore:
    """How the policy's best moves do against the run's evaluation opponent, on the same deals every time."""
    deals = plan.config.evaluation.games // 2
    start, end = (deals * rank // team.ranks for rank in (team.rank, team.rank + 1))
    first_seed = first_deal_seed(plan.config.seed, TRAINING_STREAM) + start
    share = team.together(lambda: _play(policy, plan, first_seed, end - start))
    return PairedScore(sum((other.counts for other in team.gather(share)), PairedScore().counts))


def _play(policy: Policy, plan: Plan, first_seed: int, deals: int) -> PairedScore:
    score, was_training = PairedScore(), policy.training
    with torch.random.fork_rng(devices=[]):  # evaluating more or less often must not change what is learnt
        entrants = [Entrant("learner", None, NetworkAgent(policy.eval())), Entrant(plan.judge.name, plan.judge)]
        arena = Arena(entrants, plan.config.rules.value())
        for piece in arena.pieces((0, 1), 2 * deals, first_seed):
            score.add(arena.play(piece).results)
    policy.train(was_training)
    return score

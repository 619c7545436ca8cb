"""A run's own evaluations."""

import numpy as np

from schotten_env.bots.specs import AgentSource
from training.distributed.process_group import DistributedContext
from training.evaluation.arena import Arena, first_deal_seed
from training.evaluation.exploitability import exploitability
from training.evaluation.intervals import PairedScore
from training.exact.sequence_form import SequenceForm
from training.networks.agent import NetworkAgent
from training.networks.policy import Policy
from training.runs.spec import RunSpec

# Not the stream of `schotten eval`, so that it never judges `best` on the deals that picked it.
TRAINING_STREAM = 2**31


def current_score(policy: Policy, spec: RunSpec, context: DistributedContext) -> PairedScore:
    """How the policy's best moves do against the run's evaluation opponent, on the same deals every time.

    The deals are shared out, so that no rank waits idle.
    """
    deals = spec.config.evaluation.games // 2
    start, end = (deals * rank // context.world_size for rank in (context.rank, context.rank + 1))
    first_seed = first_deal_seed(spec.config.seed, TRAINING_STREAM) + start
    arena = Arena([_participant(policy, sample=False), spec.eval_opponent], spec.config.played())
    chunks, share = arena.chunks((0, 1), 2 * (end - start), first_seed), PairedScore()
    for results in context.together(lambda: [arena.play(chunk).results for chunk in chunks]):
        share.add(results)
    return PairedScore(np.sum(context.all_gather(share.counts), axis=0))


def current_nash_conv(policy: Policy, game: SequenceForm) -> float:
    """The NashConv of the policy's probabilities, which is what self-play trains."""
    return exploitability(_participant(policy, sample=True), game)["nash_conv"]


def _participant(policy: Policy, sample: bool) -> AgentSource:
    return AgentSource("learner", policy.trained_rules, None, instance=NetworkAgent(policy.eval(), sample))

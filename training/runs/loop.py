"""The training loop, which every rank runs: update, evaluate, record, and agree on whether to go on."""

import functools
import time
from pathlib import Path
from typing import cast

import torch

from training.agents.players import Entrant, agent_seeds
from training.checkpoint import LATEST
from training.evaluation.arena import Arena, first_deal_seed
from training.evaluation.intervals import PairedScore
from training.networks.agent import NetworkAgent
from training.networks.policy import Policy
from training.ppo.learner import Learner
from training.runs.distributed import AgreedError, DistributedContext, LostContact, is_lost_contact
from training.runs.logger import Display, Logger
from training.runs.request import Request
from training.runs.resuming import RunProgress, learner_tensors, restore
from training.runs.spec import RunSpec, make_spec
from training.runs.stopping import Interrupted, StopRequest, how_to_resume, stop_requests
from training.threads import one_torch_thread

_GRACE = 0.2  # the share of `max_seconds` that steers nothing, so that a slow start leaves a run repeatable

# Not the stream of `schotten eval`, so that it never judges `best` on the deals that picked it.
TRAINING_STREAM = 2**31


def run(context: DistributedContext, request: Request | None) -> Path:
    """Train to the end, and return the run's folder. Only rank 0 has the request."""
    with one_torch_thread():
        spec = context.from_main(lambda: make_spec(cast(Request, request), context.world_size))
        display = Display(spec.eval_opponent.name, quiet=request is None or not request.progress)
        loop = context.together(lambda: _Loop(spec, context, display))
        try:
            with stop_requests() as stop, display.showing():
                loop.run(stop)
        except RuntimeError as error:
            if context.world_size == 1 or not is_lost_contact(error):
                raise
            advice = how_to_resume(spec.folder) if loop.saved_step else "Nothing had been saved yet."
            raise LostContact(f"Another process of this run has ended or cannot be reached. {advice}") from None
    return spec.folder


class _Loop:
    def __init__(self, spec: RunSpec, context: DistributedContext, display: Display) -> None:
        self.spec, self.config, self.context, self.display = spec, spec.config, context, display
        seeds = agent_seeds([self.config.seed, context.rank], len(spec.opponents))
        opponents = [source.make(seed) for source, seed in zip(spec.opponents, seeds, strict=True)]
        self.device = context.device(self.config.device)
        self.learner = Learner(self.config, self.device, context.rank, context.world_size, opponents)
        if spec.start is not None:
            self.learner.start_from(spec.start)
        if spec.saved:
            restore(self.learner, context.rank, spec.saved, self.config)
        self.run_progress = spec.saved.run_progress if spec.saved else RunProgress()
        self.first_step = self.saved_step = self.learner.step
        self.score: PairedScore | None = None

    @functools.cached_property
    def logger(self) -> Logger:
        """Made on first use, so that a wrapper or network that fails in the first update leaves no folder."""
        return Logger(self.spec.folder, self.config, self.first_step)

    def run(self, stop: StopRequest) -> None:
        self.display.say(self._opening())
        started = time.monotonic() - self.run_progress.elapsed_seconds
        signal_number, progress = 0.0, self._progress()
        while progress < 1 and not signal_number:
            before, seconds_before = self.learner.step, self.run_progress.elapsed_seconds
            figures = self.learner.update(progress)
            self._refuse_divergence()
            signal_number, seconds = self.context.all_reduce_max(stop.signal_number, time.monotonic() - started)
            self.run_progress.elapsed_seconds = seconds
            speed = (self.learner.step - before) / max(seconds - seconds_before, 1e-6)
            progress = self._progress()
            row = {"step": self.learner.step, "elapsed_seconds": seconds, "steps_per_second": speed, **figures}
            self._record(row, before, finished=progress >= 1, stopping=bool(signal_number))
            self.display.update(progress, self.learner.step, seconds, self.run_progress.score)
        if signal_number or stop.signal_number:
            raise Interrupted(self.spec.folder, self.learner.step, int(signal_number or stop.signal_number))
        if self.context.is_main and self.learner.step == self.first_step:
            self.logger.draw(now=True)  # a kill may have come between the last save and the picture
        self.display.say(self._closing())

    def _progress(self) -> float:
        budget = self.config.max_seconds
        by_time = (self.run_progress.elapsed_seconds / budget - _GRACE) / (1 - _GRACE) if budget else 0.0
        return min(1.0, max(self.learner.step / self.config.total_steps, by_time))

    def _refuse_divergence(self) -> None:
        """Stop before a checkpoint that could not be loaded replaces one that can. All ranks have the same weights."""
        if not torch.nn.utils.parameters_to_vector(self.learner.policy.parameters()).isfinite().all():
            raise AgreedError(
                f"Training diverged by step {self.learner.step:,}: the weights are no longer finite. "
                "Lower the learning rate, or check the rewards and the network."
            )

    def _record(self, row: dict[str, float], before: int, finished: bool, stopping: bool) -> None:
        """`latest` is written last, so all that a kill can leave behind is made again by the resumed run."""
        step, policy = self.learner.step, self.learner.policy
        evaluating, numbering = (
            finished or step // every > before // every
            for every in (self.config.evaluation.every, self.config.checkpoints.every)
        )
        is_best = evaluating and self._evaluate(row)
        saving = evaluating or numbering or stopping or before == self.first_step
        states = self.context.all_gather(self.learner.local_state()) if saving else []
        if self.context.is_main:
            self.logger.log(row)
            if is_best:
                self.logger.save_best(policy, step)
            if numbering:
                self.logger.save_numbered(policy, step)
            if saving:
                self.logger.save_latest(policy, step, self.run_progress, learner_tensors(self.learner, states))
                self.logger.draw(now=finished or stopping)
        if saving:
            self.saved_step = step

    def _evaluate(self, row: dict[str, float]) -> bool:
        """Add the score to the row, and say whether it is the best so far. Of equal scores the later counts."""
        self.score = current_score(self.learner.policy, self.spec, self.context)
        row["eval_score"] = self.run_progress.score = self.score.mean
        self.run_progress.best_score = max(self.score.mean, self.run_progress.best_score or 0.0)
        return self.score.mean == self.run_progress.best_score

    def _opening(self) -> str:
        processes = self.context.world_size
        where = f"{self.spec.folder} ({self.device.type}, {processes} process{'es' * (processes > 1)})"
        if not self.spec.saved:
            return f"Training in {where}."
        afresh = "" if self.spec.saved.continues_exactly(self.config) else " The games in progress are dealt afresh."
        return f"Resuming {where} from step {self.first_step:,}.{afresh}"

    def _closing(self) -> str:
        if self.score is None:
            return "The run had already finished. To train on, raise total_steps (or max_seconds) with --set."
        low, high = self.score.interval()
        return (
            f"Trained {self.learner.step:,} steps in {self.run_progress.elapsed_seconds:,.0f} s. Score against "
            f"{self.spec.eval_opponent.name}: {self.score.mean:.1%} (95% interval {low:.1%} to {high:.1%}).\n"
            f"The agent is {self.spec.folder / LATEST}."
        )


def current_score(policy: Policy, spec: RunSpec, context: DistributedContext) -> PairedScore:
    """How the policy's best moves do against the run's evaluation opponent, on the same deals every time.

    The deals are shared out, so that no rank waits idle.
    """
    deals = spec.config.evaluation.games // 2
    start, end = (deals * rank // context.world_size for rank in (context.rank, context.rank + 1))
    first_seed = first_deal_seed(spec.config.seed, TRAINING_STREAM) + start
    share = context.together(lambda: _play_deals(policy, spec, first_seed, end - start))
    return PairedScore(sum((other.counts for other in context.all_gather(share)), PairedScore().counts))


def _play_deals(policy: Policy, spec: RunSpec, first_seed: int, deals: int) -> PairedScore:
    score, was_training = PairedScore(), policy.training
    with torch.random.fork_rng(devices=[]):  # evaluating more or less often must not change what is learnt
        opponent = Entrant(spec.eval_opponent.name, spec.eval_opponent)
        arena = Arena([Entrant("learner", None, NetworkAgent(policy.eval())), opponent], spec.config.rules.value())
        for piece in arena.pieces((0, 1), 2 * deals, first_seed):
            score.add(arena.play(piece).results)
    policy.train(was_training)
    return score

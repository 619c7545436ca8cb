"""The training loop, which every rank runs: update, evaluate, record, and agree on whether to go on."""

import time
from pathlib import Path
from typing import cast

import torch

from training.evaluation.intervals import PairedScore
from training.evaluation.players import agent_seeds
from training.ppo.learner import Learner
from training.runs.checkpoint import LATEST
from training.runs.plan import Plan, make_plan
from training.runs.progress import Display
from training.runs.recorder import Recorder
from training.runs.request import Request
from training.runs.resuming import Standing, learner_tensors, restore
from training.runs.scoring import current_score
from training.runs.stopping import Interrupted, StopRequest, how_to_resume, stop_requests
from training.runs.team import AgreedError, LostContact, Team, is_lost_contact
from training.threads import one_torch_thread

_GRACE = 0.2  # the share of `max_seconds` that steers nothing, so that a slow start leaves a run repeatable


def run(team: Team, request: Request | None) -> Path:
    """Train to the end, and return the run's folder. Only rank 0 has the request."""
    with one_torch_thread():
        plan = team.from_leader(lambda: make_plan(cast(Request, request), team.ranks))
        display = Display(plan.judge.name, quiet=request is None or not request.progress)
        loop = team.together(lambda: _Loop(plan, team, display))
        try:
            with stop_requests() as stop, display.showing():
                loop.run(stop)
        except RuntimeError as error:
            if team.ranks == 1 or not is_lost_contact(error):
                raise
            advice = how_to_resume(plan.folder) if loop.saved_step else "Nothing had been saved yet."
            raise LostContact(f"Another process of this run has ended or cannot be reached. {advice}") from None
    return plan.folder


class _Loop:
    def __init__(self, plan: Plan, team: Team, display: Display) -> None:
        self.plan, self.config, self.team, self.display = plan, plan.config, team, display
        seeds = agent_seeds([self.config.seed, team.rank], len(plan.opponents))
        opponents = [source.make(seed) for source, seed in zip(plan.opponents, seeds, strict=True)]
        self.device = team.device(self.config.device)
        self.learner = Learner(self.config, self.device, team.rank, team.ranks, opponents)
        if plan.start is not None:
            self.learner.start_from(plan.start)
        if plan.saved:
            restore(self.learner, team.rank, plan.saved, self.config)
        self.standing = plan.saved.standing if plan.saved else Standing()
        self.first_step = self.saved_step = self.learner.step
        self.recorder: Recorder | None = None
        self.score: PairedScore | None = None

    def run(self, stop: StopRequest) -> None:
        self.display.say(self._opening())
        started = time.monotonic() - self.standing.elapsed_seconds
        signal_number, progress = 0.0, self._progress()
        while progress < 1 and not signal_number:
            before, seconds_before = self.learner.step, self.standing.elapsed_seconds
            figures = self.learner.update(progress)
            self._refuse_divergence()
            signal_number, seconds = self.team.largest(stop.signal_number, time.monotonic() - started)
            self.standing.elapsed_seconds = seconds
            speed = (self.learner.step - before) / max(seconds - seconds_before, 1e-6)
            progress = self._progress()
            row = {"step": self.learner.step, "elapsed_seconds": seconds, "steps_per_second": speed, **figures}
            self._record(row, before, finished=progress >= 1, stopping=bool(signal_number))
            self.display.update(progress, self.learner.step, seconds, self.standing.score)
        if signal_number or stop.signal_number:
            raise Interrupted(self.plan.folder, self.learner.step, int(signal_number or stop.signal_number))
        if self.team.leads and self.recorder is None:  # a kill may have come between the last save and the picture
            Recorder(self.plan.folder, self.config, self.first_step).draw(now=True)
        self.display.say(self._closing())

    def _progress(self) -> float:
        budget = self.config.max_seconds
        by_time = (self.standing.elapsed_seconds / budget - _GRACE) / (1 - _GRACE) if budget else 0.0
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
        states = self.team.gather(self.learner.local_state()) if saving else []
        if self.team.leads:
            # Made only now, so that a wrapper or network that fails in the first update leaves no folder.
            self.recorder = self.recorder or Recorder(self.plan.folder, self.config, self.first_step)
            self.recorder.log(row)
            if is_best:
                self.recorder.save_best(policy, step)
            if numbering:
                self.recorder.save_numbered(policy, step)
            if saving:
                self.recorder.save_latest(policy, step, self.standing, learner_tensors(self.learner, states))
                self.recorder.draw(now=finished or stopping)
        if saving:
            self.saved_step = step

    def _evaluate(self, row: dict[str, float]) -> bool:
        """Add the score to the row, and say whether it is the best so far. Of equal scores the later counts."""
        self.score = current_score(self.learner.policy, self.plan, self.team)
        row["eval_score"] = self.standing.score = self.score.mean
        self.standing.best_score = max(self.score.mean, self.standing.best_score or 0.0)
        return self.score.mean == self.standing.best_score

    def _opening(self) -> str:
        where = f"{self.plan.folder} ({self.device.type}, {self.team.ranks} process{'es' * (self.team.ranks > 1)})"
        if not self.plan.saved:
            return f"Training in {where}."
        afresh = "" if self.plan.saved.continues_exactly(self.config) else " The games in progress are dealt afresh."
        return f"Resuming {where} from step {self.first_step:,}.{afresh}"

    def _closing(self) -> str:
        if self.score is None:
            return "The run had already finished. To train on, raise total_steps (or max_seconds) with --set."
        low, high = self.score.interval()
        return (
            f"Trained {self.learner.step:,} steps in {self.standing.elapsed_seconds:,.0f} s. Score against "
            f"{self.plan.judge.name}: {self.score.mean:.1%} (95% interval {low:.1%} to {high:.1%}).\n"
            f"The agent is {self.plan.folder / LATEST}."
        )

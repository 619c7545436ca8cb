"""The training loop, which every rank runs: update, evaluate and record."""

import contextlib
import signal
import time
from pathlib import Path
from typing import cast

import torch

from schotten_env.bots.base import is_stateful
from schotten_env.code_cache import CodeCache
from schotten_env.errors import SchottenError, clipped, warn
from schotten_env.notices import notify
from training.checkpoint import LATEST, Tensors
from training.config.values import code_parts
from training.distributed.devices import choose_device
from training.distributed.process_group import AgreedError, DistributedContext, LostContact, is_lost_contact
from training.evaluation.intervals import PairedScore
from training.exact.sequence_form import SequenceForm, Unsolvable, sequence_form
from training.ppo import preflight
from training.ppo.algorithm import Group
from training.ppo.learner import Learner
from training.progress import Report, progress_bar
from training.runs.logger import Logger
from training.runs.metrics import MEASURE_CHANGED
from training.runs.recovery import RunProgress, UnrecordedUpdate
from training.runs.request import Request
from training.runs.resuming import describe_run, learner_tensors
from training.runs.scoring import current_nash_conv, current_score
from training.runs.spec import RunSpec, fingerprints, make_spec
from training.runs.stopping import Interrupted, how_to_resume
from training.signals import stop_signals
from training.torch_state import torch_defaults

_GRACE = 0.2  # the share of `max_seconds` that the schedules ignore, so that a slow start leaves a run repeatable


def run(context: DistributedContext, request: Request | None = None) -> Path:
    """Train to the end, and return the run's folder. Only rank 0 has the request."""
    CodeCache.announced |= not context.is_main
    with torch_defaults(), torch.inference_mode(False), contextlib.ExitStack() as stack:  # which turns gradients on
        loop = None
        try:
            spec = context.from_main(lambda: make_spec(cast(Request, request), context.world_size))
            device = context.together(lambda: choose_device(spec.config.device, context.local_rank))
            if device.type == "cuda":
                stack.enter_context(torch.cuda.device(device))
            group = context.gradient_group(device)
            loop = context.together(lambda: _Loop(spec, context, request, _make_learner(spec, context, device, group)))
            raised = loop.run()
        except (RuntimeError, MemoryError) as error:
            if explained := _explained(error, context, loop.folder if loop and loop.kept_step else None):
                raise explained from None
            raise
    if raised:
        raise raised
    return loop.folder


def _explained(error: Exception, context: DistributedContext, saved_in: Path | None) -> SchottenError | None:
    advice = how_to_resume(saved_in) if saved_in else "Nothing had been saved yet."
    if preflight.is_out_of_memory(error):
        return SchottenError(f"The run is out of memory. {preflight.LESS_MEMORY} {advice}")
    if context.world_size > 1 and is_lost_contact(error):
        return LostContact(f"Another process of this run has ended or cannot be reached. {advice}")
    return None


def _make_learner(spec: RunSpec, context: DistributedContext, device: torch.device, group: Group) -> Learner:
    config = spec.config
    kind: type[Learner] = Learner
    if config.backend == "device":
        from training.device.learner import DeviceLearner

        kind = DeviceLearner
    with preflight.blaming_network(config):
        learner = kind(
            config, device, context.rank, context.world_size, spec.opponents, group, spec.references, spec.trust_code
        )
        preflight.check_custom_network(learner.policy)
    if spec.start is not None:
        learner.start_from(spec.start)
    if spec.resumption:
        spec.resumption.restore(learner, context.rank)
    preflight.refuse_oversized(learner.policy, config, context.local_world_size)
    if context.is_main:
        preflight.warn_of_mix(config)
        preflight.warn_if_modes_differ(learner.policy)
    return learner


class _Loop:
    def __init__(self, spec: RunSpec, context: DistributedContext, request: Request | None, learner: Learner) -> None:
        self.spec, self.config, self.context, self.learner, self.request = spec, spec.config, context, learner, request
        self.is_watched = request is not None and request.progress
        self.fingerprints = fingerprints(self.config, learner.policy.device) if context.is_main else {}
        self.small_game = self._solvable_game()
        self.run_progress, self.saved_bytes = RunProgress(), None
        if resumption := spec.resumption:
            opponent_changed = self.config.evaluation.opponent in resumption.changed_inputs(self.fingerprints)
            self.run_progress = resumption.progress(opponent_changed, by_nash_conv=self.small_game is not None)
            self.saved_bytes = resumption.repair() if context.is_main else None
        self.first_step = self.kept_step = learner.step
        self.score: PairedScore | None = None
        self.nash_conv: float | None = None
        self._logger: Logger | None = None
        if request and request.config.workers not in (1, context.world_size):
            self._say(f"The launcher decides the number of processes, and not workers={request.config.workers}.")

    @property
    def folder(self) -> Path:
        return self.request.folder.path if self.request else self.spec.folder

    @property
    def logger(self) -> Logger:
        """Made on first use, so that a run which trains nothing changes nothing."""
        if self._logger is None:
            unrecorded = self.spec.resumption and self.spec.resumption.save.run.standing.unrecorded
            logged = unrecorded.from_step if unrecorded else self.first_step
            self._logger = Logger(cast(Request, self.request).folder, self.config, logged, self.saved_bytes)
        return self._logger

    def run(self) -> Exception | None:
        """Train to the end, or until the callback raises an error, which is returned.

        Whatever ends the run, its last whole update is saved.
        """
        if self._progress() >= 1 and not self.run_progress.unrecorded:
            self._say("The run had already finished. To train on, raise total_steps (or max_seconds) with --set.")
            return None
        self._announce()
        if self.spec.resumption and self.context.is_main:
            self.spec.resumption.keep_former_best(self.run_progress)
        with stop_signals(signal.SIGINT, signal.SIGTERM) as signals:
            try:
                with progress_bar(self.is_watched) as report:
                    raised = self._train(report)
            finally:
                signals.hold()
                if self._logger:
                    self._logger.save_latest()
                    self._logger.draw(now=self._progress() < 1)
                if signals.number:  # also if the other processes were stopped first, which is an error here
                    raise Interrupted(self.folder, self.kept_step, signals.number) from None
        if not raised:
            self._say(self._closing())
        return raised

    def _train(self, report: Report) -> Exception | None:
        started = time.monotonic() - self.run_progress.elapsed_seconds
        if self.config.ppo.loss is not None and not self.spec.resumption:  # which may fail in the very first update
            self._keep(self._state(), None)
        while self.run_progress.unrecorded or self._progress() < 1:
            row = self._record(self.run_progress.unrecorded or self._update(started))
            report(self._progress(), self._in_brief(row))
            try:
                if self.request and self.request.callback:
                    self.request.callback(dict(row))
            except Exception as error:  # which is the user's own, and must not be explained as the run's
                return error
        return None

    def _update(self, started: float) -> UnrecordedUpdate:
        before, seconds_before = self.learner.step, self.run_progress.elapsed_seconds
        with contextlib.nullcontext() if before else preflight.blaming_network(self.config):
            metrics = self.learner.update(self._progress())
        if self.config.ppo.loss is not None:
            self.context.together(self._refuse_failed_loss)
        self._refuse_divergence()
        if not before:  # since a last layer of zeros would have hidden a fault
            self.context.together(lambda: preflight.check_custom_network(self.learner.policy))
        self._note_references()
        seconds = max(self.context.all_gather(time.monotonic() - started))
        self.run_progress.elapsed_seconds = seconds
        if self._progress() > self.learner.step / self.config.total_steps and not self.run_progress.time_limited:
            self.run_progress.time_limited = True
            if self.context.is_main:
                warn(f"From step {self.learner.step:,} on, the run follows max_seconds. Its seed will not repeat it.")
        speed = (self.learner.step - before) / max(seconds - seconds_before, 1e-6)
        row = {"step": self.learner.step, "elapsed_seconds": seconds, "steps_per_second": speed, **metrics}
        return UnrecordedUpdate(from_step=before, row=row)

    def _progress(self) -> float:
        budget = self.config.max_seconds
        by_time = (self.run_progress.elapsed_seconds / budget - _GRACE) / (1 - _GRACE) if budget else 0.0
        return min(1.0, max(self.learner.step / self.config.total_steps, by_time))

    def _refuse_failed_loss(self) -> None:
        if self.learner.rule and (fault := self.learner.rule.fault):
            raise SchottenError(f"{fault} {self._way_on()}") from fault.__cause__

    def _way_on(self) -> str:
        resuming = how_to_resume(self.folder)
        return f"The run is saved at step {self.kept_step:,}, before this update. {resuming} --trust-code"

    def _refuse_divergence(self) -> None:
        """Stop before a checkpoint that could not be loaded replaces one that can. All ranks have the same weights."""
        if not torch.cat([weight.reshape(-1) for weight in self.learner.policy.parameters()]).isfinite().all():
            advice = "Lower the learning rate, or check the rewards and the network."
            if loss := self.config.ppo.loss:
                advice = f"Check that the gradient of {code_parts(loss)[0]} is never NaN. {self._way_on()}"
            raise AgreedError(
                f"Training diverged by step {self.learner.step:,}: the weights are no longer finite. {advice}"
            )

    def _record(self, update: UnrecordedUpdate) -> dict[str, float]:
        """`latest` is written last, so all that a kill can leave behind is made again by the resumed run."""
        step, policy, row, finished = self.learner.step, self.learner.policy, dict(update.row), self._progress() >= 1
        evaluating, numbering = (
            finished or step // every > update.from_step // every
            for every in (self.config.evaluation.every, self.config.checkpoints.every)
        )
        state = self._state()
        if evaluating:
            self._keep(state, update)
        is_best = evaluating and self._evaluate(row)
        if self.context.is_main:
            self.logger.log(row)
            if is_best:
                self.logger.save_best(policy, step)
            if numbering:
                self.logger.save_numbered(policy, step)
            self.logger.draw(now=finished)
        self._keep(state, None)
        if self.context.is_main and (evaluating or numbering or update.from_step == self.first_step):
            self.logger.save_latest()
        return row

    def _state(self) -> Tensors:
        return learner_tensors(self.learner, self.context.all_gather(self.learner.local_state()))

    def _keep(self, state: Tensors, unrecorded: UnrecordedUpdate | None) -> None:
        self.run_progress.unrecorded = unrecorded
        if self.context.is_main:
            description = describe_run(self.config, self.run_progress, self.fingerprints)
            self.logger.keep(self.learner.policy, self.learner.step, description.model_dump(), state)
        self.kept_step = self.learner.step

    def _evaluate(self, row: dict[str, float]) -> bool:
        """Add the metrics to the row, and say whether they are the best so far."""
        with self.learner.seeding_users_code(self.config.seed):
            self.score = current_score(self.learner.policy, self.spec, self.context)
            if self.small_game:
                row["nash_conv"] = self.nash_conv = current_nash_conv(self.learner.policy, self.small_game)
        row["eval_score"] = self.score.mean
        row["eval_score_low"], row["eval_score_high"] = self.score.interval()
        if self.run_progress.measure_changed:
            row[MEASURE_CHANGED] = 1
        return self.run_progress.note_evaluation(self.score.mean, self.nash_conv)

    def _solvable_game(self) -> SequenceForm | None:
        if self.config.start is not None and self.config.evaluation.nash_conv and self.context.is_main:
            try:
                return sequence_form(self.config.played())
            except Unsolvable as error:
                self._say(f"The run logs no nash_conv. {error}")
        return None

    def _say(self, text: str) -> None:
        if self.is_watched:
            notify(text)

    def _in_brief(self, row: dict[str, float]) -> str:
        score, opponent = self.run_progress.score, clipped(self.spec.eval_opponent.name, 16)
        speed = f"{row['step'] / 1e6:.2f}M steps  {row['steps_per_second'] / 1e3:.1f}k/s"
        if self.nash_conv is not None:
            return f"{speed}  NashConv {self.nash_conv:.4f}"
        return speed if score is None else f"{speed}  {score:.1%} vs {opponent}"

    def _announce(self) -> None:
        processes, resumption = self.context.world_size, self.spec.resumption
        where = f"{self.folder} ({self.learner.policy.device.type}, {processes} process{'es' * (processes > 1)})"
        if resumption is None:
            start = f", from the network and weights of {self.config.init_from}" if self.spec.start else ""
            self._say(f"Training in {where}{start}.")
            return
        self._say(f"Resuming {where} from step {self.first_step:,}.")
        if cause := resumption.why_dealt_afresh():
            self._say(f"The games in progress are dealt afresh, since {cause}.")
        if {"total_steps", "max_seconds"} & {*resumption.changed_keys}:
            self._say("The schedules now follow the new length.")
        if stateful := [source.name for source in self.spec.opponents if is_stateful(source.make(0))]:
            self._say(f"What {', '.join(stateful)} remembered of its games is lost.")
        self._warn_of_changes(self.fingerprints)

    def _note_references(self) -> None:
        """The checkpoints that a user's loss names are known only once it has asked for them."""
        read = self.learner.rule.references.fingerprints if self.learner.rule and self.context.is_main else {}
        self._warn_of_changes({name: read[name] for name in read.keys() - self.fingerprints.keys()})
        self.fingerprints |= read

    def _warn_of_changes(self, fingerprints: dict[str, str]) -> None:
        for name in self.spec.resumption.changed_inputs(fingerprints) if self.spec.resumption else ():
            warn(f"Since the last save, {name} has changed. The run will differ from an unbroken one.")

    def _closing(self) -> str:
        assert self.score is not None
        low, high = self.score.interval()
        limit = f" of {self.config.total_steps:,}, limited by max_seconds," * self.run_progress.time_limited
        exact = "" if self.nash_conv is None else f"The NashConv of its probabilities is {self.nash_conv:.4f}. "
        return (
            f"Trained {self.learner.step:,} steps{limit} in {self.run_progress.elapsed_seconds:,.0f} s. Score against "
            f"{self.spec.eval_opponent.name}: {self.score.mean:.1%} (95% interval {low:.1%} to {high:.1%}).\n"
            f"{exact}The agent is {self.folder / LATEST}."
        )

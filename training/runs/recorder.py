"""Everything that a run writes into its folder. Only rank 0 has a recorder."""

import time
from pathlib import Path

import torch

from schotten_env.files import saving
from training.config.loading import config_text
from training.config.schema import Config
from training.runs.checkpoint import BEST, LATEST, Tensors, numbered_name, run_checkpoints, save_policy
from training.runs.events import EventFile
from training.runs.folder import CONFIG, append_metrics, trim_metrics, writing
from training.runs.resuming import Standing, run_description

REDRAW_SECONDS = 300  # drawing takes about a second, in which every rank waits


class Recorder:
    def __init__(self, folder: Path, config: Config, step: int) -> None:
        """Begin after `step`, and forget what a killed run logged beyond it."""
        self.folder, self.config = folder, config
        with saving(folder / CONFIG) as file:
            file.write(config_text(config).encode())
        trim_metrics(folder, step)
        self.events = EventFile(folder, step + 1)
        self.drawn_at = time.monotonic()

    def log(self, row: dict[str, float]) -> None:
        append_metrics(self.folder, row)
        self.events.add(row)

    def save_best(self, policy: torch.nn.Module, step: int) -> None:
        save_policy(self.folder / BEST, policy, self.config.network, self.config.rules.value(), step)

    def save_numbered(self, policy: torch.nn.Module, step: int) -> None:
        keep = self.config.checkpoints.keep
        if keep:
            save_policy(self.folder / numbered_name(step), policy, self.config.network, self.config.rules.value(), step)
            for path in run_checkpoints(self.folder)[:-keep]:
                with writing(path):
                    path.unlink()

    def save_latest(self, policy: torch.nn.Module, step: int, standing: Standing, state: Tensors) -> None:
        network, rules, run = self.config.network, self.config.rules.value(), run_description(self.config, standing)
        save_policy(self.folder / LATEST, policy, network, rules, step, run=run, run_tensors=state)

    def draw(self, now: bool) -> None:
        if now or time.monotonic() - self.drawn_at >= REDRAW_SECONDS:
            from training.runs.plots import draw_curves

            draw_curves(self.folder, self.config.evaluation.opponent)
            self.drawn_at = time.monotonic()

"""Finding a valid save to resume from: `latest` or, if that is damaged or lost, `previous`."""

import dataclasses
from pathlib import Path
from typing import Any

import numpy as np
import pydantic
import torch

from schotten_env.core.position import position_of
from schotten_env.engine.cards import JOKER, JOKERS, SECOND_JOKER
from schotten_env.engine.state import STATE, States
from schotten_env.errors import SchottenError
from schotten_env.game import Game
from schotten_env.rules import Rules
from training.checkpoint import (
    LATEST,
    PREVIOUS,
    Checkpoint,
    CheckpointInfo,
    Tensors,
    load_policy,
    read_checkpoint,
    unprefixed,
)

LARGEST = 1e9  # noise reaches this at once, and training never
ZEROS_BY_CHANCE = 3  # among the weights that have had a gradient


class UnrecordedUpdate(pydantic.BaseModel):
    """An update whose evaluation was cut short. The resumed run evaluates it, and then logs it."""

    from_step: int
    row: dict[str, Any]


class RunProgress(pydantic.BaseModel):
    """How far a run has come, apart from what the learner knows."""

    elapsed_seconds: pydantic.FiniteFloat = 0.0
    score: pydantic.FiniteFloat | None = None
    best_score: pydantic.FiniteFloat | None = None
    time_limited: bool = False  # `max_seconds` has driven the schedules, or ended the run
    unrecorded: UnrecordedUpdate | None = None


class RunDescription(pydantic.BaseModel):
    """The `run` of a save's description."""

    standing: RunProgress
    settings: dict[str, Any]  # those that the saved games depend on
    measure: Any = None  # what the scores depend on
    fingerprints: dict[str, str] = {}  # of the files and the software that the run uses


@dataclasses.dataclass(frozen=True)
class Save:
    path: Path
    info: CheckpointInfo
    run: RunDescription
    tensors: Tensors
    latest_fault: str | None = None  # why this is not `latest`
    games_damaged: bool = False


def find_save(folder: Path) -> Save | None:
    """None if the folder has neither file. If neither will do, the error is about the first that is there."""
    faults: list[tuple[Path, SchottenError]] = []
    for path in (folder / LATEST, folder / PREVIOUS):
        try:
            return dataclasses.replace(_read_save(path), latest_fault=str(faults[0][1]) if faults else None)
        except SchottenError as error:
            faults.append((path, error))
    for path, fault in faults:
        if path.exists():
            raise fault
    return None


def damage_in(path: Path) -> str | None:
    """What is wrong with a checkpoint, as far as its form and its checksum tell."""
    try:
        _read_intact(path)
    except SchottenError as error:
        return str(error)
    return None


def _read_intact(path: Path) -> Checkpoint:
    if (checkpoint := read_checkpoint(path)).intact is False:
        raise SchottenError(f"{path} is damaged: it does not fit its checksum.")
    return checkpoint


def _read_save(path: Path) -> Save:
    info, tensors, intact = _read_intact(path)
    try:
        save = Save(path, info, RunDescription.model_validate(info.run), tensors)
    except pydantic.ValidationError:
        raise SchottenError(
            f"{path} holds weights but no run to resume. Start a new run with it as init_from."
        ) from None
    if intact:
        return save
    if nonsense := _nonsense(save):
        raise SchottenError(f"{path} is damaged: {nonsense}. Start a new run from another checkpoint, with init_from.")
    games = [tensor for name, tensor in unprefixed("local", tensors).items() if name.endswith(".games")]
    return dataclasses.replace(save, games_damaged=not all(_are_games(each, info.rules) for each in games))


def _nonsense(save: Save) -> str | None:
    """For a file without a checksum: something in it that no run gives."""
    weights, optimizer = unprefixed("policy", save.tensors), unprefixed("shared.optimizer", save.tensors)
    if save.tensors.get("shared.step", torch.tensor(-1)).tolist() != save.info.steps:
        return "its two counts of steps differ"
    if not any(weight.any() for weight in weights.values()):
        return "its weights are all zero"
    if not all(_is_sensible(name, tensor) for name, tensor in optimizer.items()):
        return "its optimiser's state is impossible"
    if save.info.network.is_users_code:  # its weights may be anything
        return None
    if not all(
        (weight.abs() < LARGEST).all() for weight in (weights | unprefixed("shared.past", save.tensors)).values()
    ):
        return "some of its weights are impossible"
    for index, weight in enumerate(load_policy(save.path).parameters()):
        momentum = optimizer.get(f"{index}.momentum")
        if momentum is None or momentum.shape != weight.shape:
            return "its optimiser's state does not fit its weights"
        if ((weight == 0) & (momentum.abs() > 1e-12)).sum() > ZEROS_BY_CHANCE:
            return "some of its weights have been overwritten"
    return None


def _is_sensible(name: str, tensor: torch.Tensor) -> bool:
    if ".basis" in name:
        return tensor.ndim == 2 and torch.allclose(tensor.T @ tensor, torch.eye(tensor.shape[1]), atol=1e-2)
    return bool((tensor.abs() < LARGEST).all()) and not (name.endswith(".variance") and (tensor < 0).any())


def _are_games(stored: torch.Tensor, rules: Rules) -> bool:
    """Whether the position reader accepts each, and makes the same game of it. No compiled code sees them before."""
    try:
        for states in np.frombuffer(stored.numpy().tobytes(), STATE)[:, None]:
            game = Game.from_dict(position_of(states, rules, None))
            if game.is_over or not any(_same(game.get_state(), each) for each in (states, _jokers_swapped(states))):
                return False
    except (ValueError, LookupError):
        return False
    return True


def _same(one: States, other: States) -> bool:
    """Apart from the decks, which keep stale cards above their tops."""
    return all((one[name] == other[name]).all() for name in STATE.names or () if name != "decks")


def _jokers_swapped(states: States) -> States:
    """A position does not say which of the two Jokers is which."""
    swapped = states.copy()
    for name in ("hands", "sides", "discard", "on_table"):
        swapped[name] ^= JOKERS * ~np.isin(states[name] & JOKERS, (0, JOKERS))
    swapped["play_order"][:, [JOKER, SECOND_JOKER]] = states["play_order"][:, [SECOND_JOKER, JOKER]]
    return swapped

"""Trying a tape against PyTorch before it is used."""

import copy
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from schotten_env.engine.state import STONES
from training.networks.inputs import Inputs
from training.networks.pair.network import FEATURES, PairNetwork, features_in
from training.networks.tape.steps import MOVES
from training.networks.tape.tape import Tape
from training.torch_state import torch_defaults

_TOKENS = dict(zip(FEATURES, (1, STONES, MOVES, STONES), strict=True))
_COUNTS = np.array([3, 0, 17, 1, 9, 30, 2, 5, 12, 4, 20])  # moves in each game; no two axes are equally long
_ANSWER_TOLERANCE = 1e-4
_GRADIENT_TOLERANCE = 0.03  # rounding may switch a unit or a maximum


@torch_defaults()
def proved_tape(network: PairNetwork, widths: Sequence[int], with_gradients: bool) -> Tape | None:
    """A tape for features of these widths, or None if the network does anything that a tape gets wrong.

    The trial is on a twin with random weights, since zeros or dead units could hide a fault until training wakes it.
    """
    if network.device.type != "cpu":
        return None
    shapes, generator = [*zip(_TOKENS.values(), widths, strict=False)], torch.Generator().manual_seed(0)
    try:
        with torch.inference_mode(False), torch.set_grad_enabled(with_gradients):
            twin = copy.deepcopy(network).requires_grad_()
            for weight in twin.parameters():
                weight.data.normal_(std=weight.shape[-1] ** -0.5, generator=generator)
            tape, trial = Tape(network.heads, network, shapes), Tape(twin.heads, twin, shapes)
            agrees = np.array_equal(tape.steps, trial.steps) and _agrees(trial, twin, shapes, generator)
    except Exception:  # if the network itself is at fault, PyTorch will say so
        return None
    return tape if agrees else None


def _agrees(tape: Tape, network: PairNetwork, shapes: list[tuple[int, int]], generator: torch.Generator) -> bool:
    inputs, exact = _random_inputs(network, shapes, generator), copy.deepcopy(network).double()
    doubled = {name: tensor.double() for name, tensor in zip(FEATURES, features_in(inputs), strict=False)}
    exact_inputs = Inputs(inputs.counts, inputs.game_of_move, {}, inputs.per_move | doubled)
    # PyTorch goes first: it refuses links that lead outside, and compiled code would follow them.
    expected, output, answers = exact.run_heads(exact_inputs), exact(exact_inputs), tape(inputs)
    played = answers[0].flatten(), answers[-1].flatten()  # as `logits_and_values` takes them
    if not _are_close([*answers, *played], [*expected, output.logits, output.critic_value], _ANSWER_TOLERANCE):
        return False
    if not torch.is_grad_enabled():
        return True
    slopes = [torch.randn(answer.shape, generator=generator) for answer in answers]
    ours = torch.autograd.grad(answers, [*network.parameters()], slopes, materialize_grads=True)
    theirs = torch.autograd.grad(expected, [*exact.parameters()], slopes, materialize_grads=True)
    return _are_close(ours, theirs, _GRADIENT_TOLERANCE)


def _random_inputs(network: PairNetwork, shapes: list[tuple[int, int]], generator: torch.Generator) -> Inputs:
    """Among the moves' links is every stone and every card."""
    games, moves = len(_COUNTS), int(_COUNTS.sum())
    rows = {1: (games,), STONES: (games, STONES), MOVES: (moves,)}
    features = {
        name: torch.randn(*rows[tokens], width, generator=generator)
        for name, (tokens, width) in zip(FEATURES, shapes, strict=False)
    }
    ends = STONES, network.features.card_groups[network.tactics]
    links = torch.stack([torch.randperm(moves, generator=generator) % (end + 1) - 1 for end in ends], 1)
    return Inputs(_COUNTS, torch.from_numpy(np.repeat(np.arange(games), _COUNTS)), {}, features | {"links": links})


def _are_close(ours: Sequence[Tensor], theirs: Sequence[Tensor], tolerance: float) -> bool:
    pairs = zip(ours, theirs, strict=True)
    return all(a.shape == b.shape and (a - b).norm() <= tolerance * b.norm() + 1e-6 for a, b in pairs)

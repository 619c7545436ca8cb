"""A faster way to run the pair network on a CPU: its steps are recorded once, and replayed by compiled code.

The matrices are small, so PyTorch spends most of its time between them: in Python for one game, and on main memory for
many. The network knows nothing of this. A tape is used only after it has given PyTorch's answer (proving.py), and only
while the network stays as it was (watching.py). Otherwise PyTorch itself runs.
"""

import functools
import weakref
from typing import Any

import torch
from torch import Tensor

from schotten_env.type_aliases import Bytes, Floats
from training.networks.inputs import Inputs
from training.networks.pair import PairNetwork
from training.networks.policy import Output, Policy
from training.networks.tape.proving import proved_tape
from training.networks.tape.tape import Tape
from training.networks.tape.watching import Watch, is_plain


def run_policy(policy: Policy, inputs: Inputs) -> Output:
    """What `policy(inputs)` gives, for inputs on the CPU or on its device."""
    shortcut = _shortcut(policy)
    return policy(inputs, *shortcut) if shortcut else policy(inputs.to(policy.device))


def guess_hand(policy: Policy, observations: Bytes, masks: Bytes) -> Floats:
    """What `policy.guess_hand` gives."""
    return policy.guess_hand(observations, masks, *_shortcut(policy))


class _Tapes:
    """Those of one state of a network: with and without the critic, and with and without gradients."""

    def __init__(self, network: PairNetwork) -> None:
        self.watch, self._tapes = Watch(network), dict[tuple[int, ...], Tape | None]()

    def run_heads(self, network: PairNetwork, inputs: Inputs) -> tuple[Tensor, ...]:
        features, learning = network.features_in(inputs), torch.is_grad_enabled()
        widths = [tensor.shape[-1] for tensor in features]
        if (key := (learning, *widths)) not in self._tapes:
            self._tapes[key] = proved_tape(network, widths, learning)
        tape = self._tapes[key]
        return network.run_heads(inputs) if tape is None else tape(features, inputs)


# By network, and then by its mode and class. They are kept apart from it, so that no copy or pickle holds one.
_tapes = weakref.WeakKeyDictionary[Policy, dict[tuple[bool, type], _Tapes]]()


def _shortcut(policy: Policy) -> tuple[Any, ...]:
    """What to give the network in place of its own `run_heads`, if anything."""
    if not isinstance(policy, PairNetwork):
        return ()
    by_mode, mode = _tapes.setdefault(policy, {}), (policy.training, type(policy))
    if (tapes := by_mode.get(mode)) is None or tapes.watch.sees_a_change():
        by_mode.pop(mode, None)
        if not is_plain(policy):
            return ()
        tapes = by_mode[mode] = _Tapes(policy)
    return (functools.partial(tapes.run_heads, policy),)

"""A faster way to run the pair network on a CPU: its steps are recorded once, and replayed by compiled code.

The matrices are small, so PyTorch spends most of its time between them: in Python for one game, and on main memory for
many. A tape cannot see a hook or a replaced layer, so it runs only a network that is private, which no user holds. It
is used only after it has given PyTorch's answer (proving.py). Otherwise PyTorch itself runs.
"""

import functools
import weakref

import torch
from torch import Tensor

from schotten_env.type_aliases import Bytes, Floats
from training.networks.inputs import Inputs
from training.networks.pair.network import PairNetwork, features_in
from training.networks.policy import Output, Policy
from training.networks.tape.proving import proved_tape
from training.networks.tape.tape import Tape
from training.torch_state import torch_defaults

# By network, and then by its use. They are kept apart from it, so that no copy or pickle holds one.
_tapes = weakref.WeakKeyDictionary[Policy, dict[tuple[bool, ...], Tape | None]]()


def run_policy(policy: Policy, inputs: Inputs) -> Output:
    """What `policy(inputs)` gives, for inputs on the CPU or on its device."""
    tape = _tape_for(policy, inputs, torch.is_grad_enabled())
    return policy(inputs, tape) if tape else policy(inputs.to(policy.device))


def logits_and_values(policy: Policy, inputs: Inputs) -> tuple[Floats, Floats]:
    """The `logits` and the `critic_value` of `policy(inputs)`, as arrays."""
    if tape := _tape_for(policy, inputs, with_gradients=False):
        logits, *_, values = tape.arrays(inputs)
        return logits.ravel(), values.ravel()
    with torch_defaults(), torch.no_grad():
        output = policy(inputs.to(policy.device))
        both = torch.cat([output.logits, output.critic_value]).cpu().numpy()  # in one transfer
    return both[: len(output.logits)], both[len(output.logits) :]


@torch_defaults()
def guess_hand(policy: Policy, observations: Bytes, masks: Bytes) -> Floats:
    """What `policy.guess_hand` gives."""
    if isinstance(policy, PairNetwork) and policy.is_private:
        return policy.guess_hand(observations, masks, functools.partial(_run_heads, policy))
    return policy.guess_hand(observations, masks)


def _run_heads(network: PairNetwork, inputs: Inputs) -> tuple[Tensor, ...]:
    return (_tape_for(network, inputs, with_gradients=False) or network.run_heads)(inputs)


def _tape_for(policy: Policy, inputs: Inputs, with_gradients: bool) -> Tape | None:
    if not (isinstance(policy, PairNetwork) and policy.is_private):
        return None
    tapes = _tapes.setdefault(policy, {})
    if (use := (policy.training, with_gradients, "critic_features" in inputs.per_game)) not in tapes:
        tapes[use] = proved_tape(policy, [tensor.shape[-1] for tensor in features_in(inputs)], with_gradients)
    return tapes[use]

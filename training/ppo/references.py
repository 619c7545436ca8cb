"""The frozen policies that a learning rule may compare the learner with."""

import copy
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from schotten_env.engine.actions import action_count
from schotten_env.rules import Rules
from schotten_env.type_aliases import Bytes
from training.checkpoint import file_fingerprint, find_checkpoint, load_policy
from training.config.schema import LAGGED, UNIFORM
from training.networks.policy import Policy
from training.networks.tape import run_policy
from training.ppo.loss_batch import Minibatch


class References:
    def __init__(self, learner: Policy, lag: int, trust_code: bool, loaded: Mapping[str, Policy]) -> None:
        self.lagged = copy.deepcopy(learner).requires_grad_(False).eval()
        self._lag, self._trust_code, self._loaded = lag, trust_code, dict(loaded)
        self.fingerprints: dict[str, str] = {}  # of the checkpoints that it has read itself

    def note_progress(self, learner: Policy, steps_before: int, steps: int) -> None:
        if steps // self._lag > steps_before // self._lag:
            self.lagged.load_state_dict(learner.state_dict())

    @torch.no_grad()
    def log_probs(self, observations: Bytes, name: str, batch: Minibatch) -> Tensor:
        """[moves]. A checkpoint may read other features than the learner, so it gets the rollout's observations."""
        inputs, tactics, device = batch.inputs, self.lagged.tactics, self.lagged.device
        if name == UNIFORM:
            return inputs.log_softmax(torch.zeros(len(inputs.game_of_move), device=device))
        if name == LAGGED:
            return inputs.log_softmax(run_policy(self.lagged, inputs).logits)
        if name not in self._loaded:
            self._loaded[name] = load_policy(name, trust_code=self._trust_code, tactics=tactics)
            self.fingerprints[name] = file_fingerprint(find_checkpoint(name, Rules(tactics)))
        policy = self._loaded[name].to(device).as_private()
        masks = np.zeros((len(batch.steps), action_count(tactics)), np.int8)
        masks[inputs.game_of_move.cpu().numpy(), inputs.per_move["actions"].cpu().numpy()] = 1
        return inputs.log_softmax(run_policy(policy, policy.encode(observations[batch.steps], masks)).logits)

"""A trained model as an ordinary agent."""

import copy
import functools
import os
import pickle
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

from schotten_env.bots.base import CheckedAgent
from schotten_env.bots.draws import Keys
from schotten_env.bots.feature_agent import FeatureAgent
from schotten_env.core.observations import Observation, sizes
from schotten_env.errors import SchottenError
from schotten_env.features.view import view_sizes
from schotten_env.rules import Rules
from schotten_env.type_aliases import Bytes, Integers
from training.integrations.sb3_policy import ScorerPolicy, array_of, is_scaled, rules_of
from training.torch_state import one_torch_thread


def as_agent(model: Any, **rules: Any) -> CheckedAgent:
    """A trained model as an `Agent` that plays its best move.

    The agent is a snapshot of the weights and of any `VecNormalize` statistics, and stays as it is if the model learns.

    Args:
        model: A `MaskablePPO` that learnt on the card or the feature view. Rule options default to its environment's.
    """
    return _snapshot(model, model.get_vec_normalize_env(), rules)


def make_agent(seed: int, argument: str = "", **rules: Any) -> CheckedAgent:
    """Load a saved model as an `Agent`. Commands call this for the name `py:training.sb3:make_agent:model.zip`.

    SB3's files hold pickles, so load only those that you trust.

    Args:
        seed: Unused, since the agent plays its best move.
        argument: The model's file, or `model.zip,vecnormalize.pkl` with the statistics of `VecNormalize`.
    """
    if not argument:
        raise SchottenError("Name the model's file, as in py:training.sb3:make_agent:model.zip.")
    path, normalizer = os.path.expanduser(argument), None
    if "," in path and not (os.path.isfile(path) or os.path.isfile(f"{path}.zip")):
        path, statistics = path.split(".zip,", 1) if ".zip," in path else path.rsplit(",", 1)
        with open(os.path.expanduser(statistics), "rb") as file:
            normalizer = pickle.load(file)
    with torch.random.fork_rng(devices=[]):
        return _snapshot(MaskablePPO.load(path, device="cpu", custom_objects={"seed": None}), normalizer, rules)


def _trained_rules(argument: str) -> Rules:
    return vars(make_agent(0, argument))["rules"]


vars(make_agent)["trained_rules"] = _trained_rules


def _noting_the_environment(learn: Any) -> Any:
    """A model's file holds no environment, and keeps the spaces of its first. SB3 has no hook for a change of it."""

    @functools.wraps(learn)
    def run(model: Any, *args: Any, **kwargs: Any) -> Any:
        if rules := rules_of(getattr(model.env, "observation_space", None)):
            if isinstance(model.policy, ScorerPolicy):
                model.policy.play_by(rules)
            normalizer = model.get_vec_normalize_env()
            model.observation_space = model.policy.observation_space = model.env.observation_space
            model.normalised_only_rewards = normalizer is not None and not normalizer.norm_obs
        return learn(model, *args, **kwargs)

    return run


MaskablePPO.learn = _noting_the_environment(MaskablePPO.learn)  # type: ignore[method-assign]


def _snapshot(model: Any, normalizer: Any, rules: dict[str, Any]) -> CheckedAgent:
    policy, actions = model.policy, int(model.action_space.n)
    tactics = actions in (sizes(True)[1], view_sizes(True)[1])
    given = policy.rules if isinstance(policy, ScorerPolicy) else {}
    known = Rules.of(given | rules_of(model.observation_space, model.env) | {"tactics": tactics} | rules)
    if known.tactics != tactics:
        raise SchottenError(f"This model plays only with tactics={tactics}.")
    shape = spaces.flatdim(array_of(model.observation_space)), actions
    if not isinstance(policy, MaskableActorCriticPolicy) or shape not in (sizes(tactics), view_sizes(tactics)):
        raise SchottenError(
            "as_agent takes a MaskablePPO model that was trained on either view as it comes. For any other, "
            "give schotten_env.FeatureAgent a function that asks it."
        )
    sees_cards, scaling = shape == sizes(tactics), _scaling(normalizer, model.num_timesteps > 0)
    if scaling is None and _learnt_from_scaled(model, normalizer, sees_cards, tactics):
        raise SchottenError(
            "This model learnt under normalising wrappers, and cannot play without their statistics, which "
            "model.zip does not hold. Save those with model.get_vec_normalize_env().save('vecnormalize.pkl'). Then "
            "name model.zip,vecnormalize.pkl, or load the model with env=VecNormalize.load('vecnormalize.pkl', env). "
            "If only its rewards were normalised, load it without env=."
        )
    agent = (_CardAgent if sees_cards else FeatureAgent)(_Predict(policy, scaling), tactics=tactics)
    vars(agent)["rules"] = known
    return agent


def _scaling(normalizer: Any, has_learnt: bool) -> tuple[dict[str, Any], float, float] | None:
    """What a `VecNormalize` does to observations. A new one around a trained model has seen one reset at most."""
    if normalizer is None or not normalizer.norm_obs:
        return None
    statistics = _by_key(normalizer.obs_rms)
    if has_learnt and any(one.count < 1 + normalizer.num_envs for one in statistics.values()):
        return None
    return statistics, normalizer.epsilon, normalizer.clip_obs


def _learnt_from_scaled(model: Any, normalizer: Any, sees_cards: bool, tactics: bool) -> bool:
    """A model keeps its last observations, in its file too. Given a new environment, it keeps only the unscaled."""
    if isinstance(model.policy, ScorerPolicy):
        return False
    if model._last_obs is None:
        was_normalised = model._last_original_obs is not None and not getattr(model, "normalised_only_rewards", False)
        return was_normalised and (normalizer is None or normalizer.norm_obs)
    return any(
        is_scaled(rows, tactics) if key == "observation" and not sees_cards else (rows % 1).any()
        for key, rows in _by_key(model._last_obs).items()
    )


def _by_key(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {"observation": value}


class _Predict:
    def __init__(self, policy: Any, scaling: tuple[Any, float, float] | None) -> None:
        # Playing needs neither of these, and the second holds the last update's graph, which cannot be copied.
        left_out = policy.optimizer, getattr(policy.action_dist, "distribution", None)
        self.policy, self.scaling = copy.deepcopy((policy, scaling), dict.fromkeys(map(id, left_out)))

    @one_torch_thread()
    def __call__(self, obs: Observation) -> Integers:
        seen = dict(obs)
        if self.scaling is not None:
            statistics, epsilon, limit = self.scaling
            for key, one in _by_key(statistics).items():
                seen[key] = ((obs[key] - one.mean) / np.sqrt(one.var + epsilon)).clip(-limit, limit).astype(np.float32)
        inputs = seen if isinstance(self.policy.observation_space, spaces.Dict) else seen["observation"]
        return self.policy.predict(inputs, action_masks=obs["action_mask"], deterministic=True)[0]


class _CardAgent(CheckedAgent):
    def __init__(self, predict: _Predict, tactics: bool) -> None:
        self._predict, self.tactics = predict, tactics

    def _decide(self, observations: Bytes, masks: Bytes, keys: Keys) -> Integers:
        if masks.shape[1] != sizes(self.tactics)[1]:
            raise SchottenError(f"This model plays only with tactics={self.tactics}.")
        return self._predict({"observation": observations, "action_mask": masks})

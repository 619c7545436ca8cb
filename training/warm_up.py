"""Using every compiled function once, with every type of argument, so that the machine code is in the cache."""

from typing import Any

import gymnasium as gym
import torch

import schotten_env
from schotten_env.bots.specs import find_agent
from schotten_env.features.view import view_steps
from schotten_env.rules import Rules
from training.config.loading import load_config
from training.evaluation.exploitability import nash_conv
from training.evaluation.matches import evaluate
from training.exploiter.agent import Attacker
from training.ppo.learner import Learner
from training.torch_state import torch_defaults


def use_environments() -> None:
    for tactics in (False, True):
        for view in ("cards", "features"):
            options: dict[str, Any] = {"tactics": tactics, "view": view, "reward": "stones"}
            _play_aec(schotten_env.env(**options))
            _play_batch(schotten_env.BatchEnv(2, seed=0, **options))
            envs = gym.make_vec("schotten_env:SchottenTotten-v0", 2, opponent="noisy:0.5:heuristic", **options)
            obs, _ = envs.reset(seed=0)
            for _ in range(80):
                obs = envs.step(obs["action_mask"].argmax(1))[0]
        game = schotten_env.Game(0, tactics=tactics).determinize(0, 0)
        game.legal_actions()
        game.claimable(0)
        schotten_env.make_bot("random").act(game.observe(0))
        schotten_env.describe(game.observe(0))
    schotten_env.FeatureAgent(lambda obs: obs["action_mask"].argmax(1)).act(schotten_env.Game(0).observe(0))
    opening = schotten_env.BatchEnv(1, seed=0).reset()
    view_steps(opening["observation"], opening["action_mask"].argmax(1))
    schotten_env.formation(["R1", "R2", "R3"])


def use_agents() -> None:
    for tactics in (False, True):
        evaluate("search:1:champion", ["ismcts:2", "sample:champion"], 2, workers=1, progress=False, tactics=tactics)
    champion = find_agent("champion", Rules())
    evaluate(Attacker(champion, champion, worlds=1), "random", 2, progress=False)
    nash_conv("nash", "small", progress=False)


def use_trainer() -> None:
    for backend in ("batch", "aec"):
        brief = {"ppo": {"games": 2, "rollout_steps": 4}, "backend": backend}
        with torch_defaults():
            Learner(load_config(brief), torch.device("cpu")).update(0)


PARTS = {"environments": use_environments, "agents": use_agents, "trainer": use_trainer}


def _play_aec(env: Any) -> None:
    env.reset(seed=0)
    for _ in env.agent_iter():
        obs, _, over, _, _ = env.last()
        env.state()
        env.step(None if over else obs["action_mask"].argmax())


def _play_batch(batch: schotten_env.BatchEnv) -> None:
    obs = batch.reset()
    for _ in range(120):
        obs = batch.step(obs["action_mask"].argmax(1))[0]
    batch.state()

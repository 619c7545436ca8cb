"""Training, resuming and evaluating on a real CUDA GPU. Without one, all of this is skipped."""

import copy

import gymnasium as gym
import pytest
import torch
from tiny_runs import UPDATE, steps, tensors, tiny_config, train_tiny

import training
from schotten_env import SchottenError
from training.config.schema import NetworkConfig
from training.networks import seeded_policy
from training.ppo.backends import BatchBackend

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")

PAIR = {"network.custom": None, "network.options": {}}
SCORER = {"network.custom": "sample_code:Scorer", "network.options": {}, "network.view": "features"}
TACTICS = {"rules.tactics": True}


@pytest.mark.parametrize("tactics", [False, True])
def test_answers_and_gradients_are_those_of_the_cpu(tactics):
    policy = seeded_policy(NetworkConfig(), tactics, 0)
    games = BatchBackend(tiny_config({"rules.tactics": tactics, "ppo.games": 64}), 0)
    for _ in range(20):
        games.step(games.view().masks.argmax(1))
    inputs, results = policy.encode(*games.view()[1:]), []
    for each in (policy, copy.deepcopy(policy).cuda()):
        answers = torch.cat(each(inputs.to(each.device))).cpu()
        results.append([answers, *torch.autograd.grad(answers.square().sum(), [*each.parameters()])])
    for on_cpu, on_gpu in zip(*results, strict=True):
        assert (on_gpu.cpu() - on_cpu).norm() <= 2e-3 * on_cpu.norm() + 1e-4  # rounding may switch a maximum


@pytest.mark.parametrize(
    "settings",
    [
        {},
        PAIR,
        PAIR | TACTICS | {"precision": "bfloat16"},
        SCORER | TACTICS | {"precision": "auto"},
        PAIR | {"opponents": {"share": 0.75, "past": 1, "past_every": UPDATE, "agents": ["heuristic", "champion"]}},
        PAIR | {"backend": "aec", "init_from": "champion-v1"},
        PAIR | {"workers": 2},
    ],
    ids=["mlp", "pair", "bfloat16", "scorer", "pool", "aec", "workers"],
)
def test_a_run_moves_between_gpu_and_cpu_and_its_agent_plays(settings, tmp_path, capsys):
    length = 2 * UPDATE * settings.get("workers", 1)
    run = train_tiny(tmp_path, settings | {"device": "auto", "total_steps": length})
    assert "(cuda, " in capsys.readouterr().err
    for leg, device in enumerate(["cuda", "cpu", "cuda:0"], start=2):
        before = tensors(run)
        training.train(resume=run, overrides={"device": device, "total_steps": leg * length}, trust_code=True)
        assert steps(run)[-1] == leg * length
        assert not all(torch.equal(before[name], new) for name, new in tensors(run).items() if "policy" in name)
    agent = training.load_agent(run, trust_code=True)
    assert training.evaluate(agent, ["random"], 20, tactics=agent.policy.tactics, workers=1)[0]["games"] == 20


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_the_smoke_run_learns(precision, tmp_path):
    run = training.train("smoke", tmp_path, {"device": "cuda", "precision": precision})
    assert training.evaluate(run, ["random"], 200, workers=1)[0]["score"] > 0.8


def test_a_rollout_too_large_for_the_gpu_is_an_error_that_says_so(tmp_path):
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(2e8 / torch.cuda.get_device_properties(0).total_memory)
    try:
        with pytest.raises(SchottenError, match="out of memory"):
            train_tiny(tmp_path, PAIR | {"device": "cuda", "ppo.games": 4096, "ppo.rollout_steps": 64})
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)


def test_maskable_ppo_fine_tunes_a_champion_and_hands_it_back():
    from sb3_contrib import MaskablePPO

    from training.sb3 import ScorerPolicy, as_agent, make_vec_env

    options = {"n_steps": 16, "policy_kwargs": {"checkpoint": "champion-v1"}, "seed": 0, "device": "cuda"}
    model = MaskablePPO(ScorerPolicy, make_vec_env(8, opponent="random"), **options).learn(128)
    assert training.evaluate(as_agent(model), ["random"], 40, workers=1)[0]["score"] > 0.9


def test_a_champion_as_a_module_answers_as_on_the_cpu():
    obs, _ = gym.make_vec("schotten_env:SchottenTotten-v0", 8, view="features").reset(seed=0)
    module = training.load_module("champion-v1")
    on_cpu, on_gpu = module(**obs), module.cuda()(**obs)
    torch.testing.assert_close(on_gpu, on_cpu, atol=1e-3, rtol=1e-4, check_device=False)

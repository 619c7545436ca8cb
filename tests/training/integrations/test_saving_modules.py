"""`save_module`."""

import pytest
import torch
from sample_agents import schotten
from tiny_runs import TINY, same_tensors

import training
from schotten_env import BatchEnv, SchottenError
from training import MoveScorer, load_module, save_module


def trained(module):
    generator = torch.Generator().manual_seed(0)
    for weight in module.parameters():
        weight.data += 0.05 * torch.randn(weight.shape, generator=generator)
    return module


@pytest.mark.parametrize("tactics", [False, True])
def test_an_untouched_module_gives_back_its_checkpoint(tmp_path, tactics):
    save_module(load_module("champion", tactics=tactics), path := tmp_path / "again.safetensors")
    again, champion = training.load_policy(path), training.load_policy("champion", tactics=tactics)
    assert same_tensors(again.state_dict(), champion.state_dict())
    assert (again.plays_for_points, again.trained_steps) == (champion.plays_for_points, champion.trained_steps)


@pytest.mark.parametrize(
    "make", [lambda: load_module("champion"), lambda: MoveScorer(width=5), MoveScorer(tactics=True).eval]
)
def test_the_checkpoint_plays_as_the_module_does(tmp_path, make):
    save_module(module := trained(make()), path := tmp_path / "mine.safetensors")
    assert same_tensors(load_module(path).state_dict(), module.state_dict())
    agent = training.load_agent(path)
    games, twins = (BatchEnv(8, seed=0, tactics=module.tactics, view=view) for view in ("cards", "features"))
    obs, features = games.reset(), twins.reset()
    for _ in range(1 if module.tactics else 30):  # before any ruse, whose two steps the checkpoint weighs together
        logits, values = (each.detach() for each in module(features["observation"], features["action_mask"]))
        chances, assessed = agent.assess(obs)
        assert chances.max(1) == pytest.approx(logits.softmax(1).amax(1), abs=1e-4)
        assert assessed == pytest.approx(values.clip(-1, 1), abs=1e-4)
        obs = games.step(chances.argmax(1))[0]
        twins._episodes.games = games._episodes.games
        features = twins.observe()


@pytest.mark.usefixtures("no_pictures")
def test_the_commands_take_a_saved_scorer_without_trust(tmp_path, capsys):
    save_module(MoveScorer(width=8, start="small").double(), path := tmp_path / "mine.safetensors", steps=7)
    info = training.checkpoint_info(path)
    assert (info.steps, info.rules.start) == (7, training.load_config({"start": "small"}).start)
    for command in (["info", path], ["nash-conv", path], ["eval", f"search:2:{path}", "--games", 2]):
        assert schotten(capsys, *command)[0] in (0, None)
    run = training.train(TINY | {"network": {}}, tmp_path / "run", {"init_from": path})
    assert load_module(run).game.out_features == 8


def test_what_would_play_otherwise_is_refused(tmp_path):
    path, hooked, broken, grown = tmp_path / "no.safetensors", MoveScorer(), MoveScorer(), load_module("champion")
    hooked.logit.register_forward_hook(lambda _module, _inputs, output: output + 1)
    (sharpened := load_module("champion")).register_forward_hook(lambda _, __, output: (2 * output[0], output[1]))
    broken.logit.weight.data[0, 0] = torch.nan
    grown.network.logit = torch.nn.Linear(grown.network.logit.in_features, 1)
    for module, options, cause in [
        (hooked, {}, "would play otherwise"),
        (sharpened, {}, "would play otherwise"),
        (broken, {}, "holds NaN"),
        (grown, {}, "'logit.bias' has no place"),
        (torch.nn.Linear(1, 1), {}, "takes a MoveScorer"),
        (MoveScorer(), {"tactics": True}, "only with tactics=False"),
    ]:
        with pytest.raises(SchottenError, match=cause):
            save_module(module, path, **options)
    assert not list(tmp_path.iterdir())

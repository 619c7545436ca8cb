"""`ppo.loss`, `ppo.magnet` and `ppo.average`."""

import runpy
import warnings

import numpy as np
import pytest
import sample_losses
import torch
from folders import EXAMPLES
from sample_agents import write_checkpoint
from tiny_runs import UPDATE, metrics, same_tensors, tensors, tiny_config, train_tiny

import training
from schotten_env import BatchEnv, Game, SchottenError
from training.ppo.learner import Learner
from training.ppo.magnet import magnet

pytestmark = pytest.mark.usefixtures("no_pictures")

NOISY = {"ppo.loss": {"sample_losses:noisy": {"coef": 0.5}}, "ppo.magnet.every": 2 * UPDATE}


def weights(run):
    return training.load_policy(run).state_dict()


def first_batch(name, overrides=None):
    """The only minibatch of a first update, and its log-probabilities under `name`."""
    loss = {"ppo.loss": {"sample_losses:watching": {"name": str(name)}}, "ppo.minibatch": 1000}
    Learner(tiny_config(loss | (overrides or {})), torch.device("cpu")).update(0.25)
    return sample_losses.seen.pop()


@pytest.mark.parametrize("loss", ["plain", "in_place"])
def test_returning_the_built_in_loss_changes_no_bit(finished, tmp_path, loss):
    assert same_tensors(weights(train_tiny(tmp_path, {"ppo.loss": f"sample_losses:{loss}"})), weights(finished))


@pytest.mark.slow
def test_nor_does_it_with_two_workers(tmp_path):
    plain, hooked = (
        train_tiny(tmp_path / str(number), {"workers": 2, "ppo.loss": loss})
        for number, loss in enumerate([None, "sample_losses:plain"])
    )
    assert same_tensors(weights(plain), weights(hooked))


@pytest.mark.slow
def test_the_config_equilibrium_soon_does_better_than_the_champion(tmp_path):
    brief = {"workers": 1, "total_steps": 300_000, "ppo.games": 256, "ppo.magnet.every": 30_000, "evaluation.games": 2}
    assert metrics(training.train("equilibrium", tmp_path, brief))[-1]["nash_conv"] < training.nash_conv(
        "champion", "small"
    )


def test_a_loss_is_kept_logs_its_figures_and_resumes_only_if_trusted(finished, tmp_path):
    def stop(row):
        if row["step"] == 3 * UPDATE:
            raise StopIteration

    whole = train_tiny(tmp_path / "whole", NOISY)
    assert not same_tensors(weights(whole), weights(finished))
    assert training.checkpoint_info(whole).config["ppo"]["loss"] == NOISY["ppo.loss"]
    row = metrics(whole)[-1]
    assert (row["coef"], row["loss/step"], row["loss/entropy"], row["step"]) == (0.5, -1, -1, 6 * UPDATE)
    assert row["entropy"] > 0 > row["pull"]
    with pytest.raises(StopIteration):
        train_tiny(tmp_path / "broken", NOISY, callback=stop)
    with pytest.raises(SchottenError, match="names code to run: 'sample_losses:noisy'"):
        training.train(resume=tmp_path / "broken")
    assert same_tensors(tensors(training.train(resume=tmp_path / "broken", trust_code=True)), tensors(whole))


def test_the_batch_is_consistent_in_itself():
    batch, lagged = first_batch("lagged", {"rules.tactics": True, "ppo.sample_share": 1})
    chances, rows = batch.log_probs.exp(), torch.arange(len(batch.mask))
    assert batch.log_probs.requires_grad
    assert not lagged.requires_grad
    assert not batch.mask.all()
    assert torch.equal(batch.mask, batch.actions >= 0)
    assert torch.equal(chances > 0, batch.mask)
    assert torch.equal(batch.log_probs[rows, batch.chosen], batch.log_prob)
    torch.testing.assert_close(lagged, batch.log_probs)
    torch.testing.assert_close(batch.old_log_prob, batch.log_prob)
    torch.testing.assert_close(-(chances * batch.log_probs).sum(1), batch.entropy)
    torch.testing.assert_close(batch.mean(batch.returns), batch.returns.mean())
    torch.testing.assert_close(batch.policy_loss, -batch.mean(batch.advantages))
    assert batch.progress == 0.25


def test_a_checkpoint_with_other_inputs_answers_as_it_does_alone():
    start = Game(seed=6, start="small")  # the same deal every time
    batch, taught = first_batch("champion", {"start": start, "ppo.sample_share": 1})
    obs = BatchEnv(1, seed=0, start=start).reset()
    legal = np.flatnonzero(obs["action_mask"][0])
    first_moves = (batch.actions[:, : len(legal)] == torch.tensor(legal)).all(1)
    assert first_moves.any()
    for row in taught[first_moves].exp():
        assert row == pytest.approx(training.load_agent("champion").assess(obs)[0][0, legal], abs=1e-5)


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ("shape", r"must return a scalar, not shape \[\d+\]"),
        ("nan", "returned NaN"),
        ("infinity", "returned infinity"),
        ("gradient", "gradient of sample_losses:failing is never NaN"),
        ("nothing", "must return a scalar tensor.* not None"),
        ("detached", "without a gradient"),
        ("figure", "one number for each metric"),
        ("mean", r"mean\(\) takes a tensor of shape"),
        ("teacher", "no checkpoint at nowhere"),
        ("backward", "cannot be differentiated"),
        ("raises", r"failed at line \d+ of .*sample_losses.py. ZeroDivisionError"),
    ],
)
def test_a_bad_loss_stops_the_run_at_its_last_sound_update(finished, tmp_path, how, cause):
    updates = 0 if how == "shape" else 3
    with pytest.raises(SchottenError, match=f"{cause}.*saved at step {updates * UPDATE}.* --trust-code$"):
        train_tiny(tmp_path, {"ppo.loss": {"sample_losses:failing": {"how": how, "after": updates / 6}}})
    assert training.checkpoint_info(tmp_path).steps == updates * UPDATE
    assert all(tensor.isfinite().all() for tensor in tensors(tmp_path).values())
    if how == "shape":
        mended = training.train(resume=tmp_path, overrides={"ppo.loss": "sample_losses:plain"}, trust_code=True)
        assert same_tensors(weights(mended), weights(finished))


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"ppo.loss": "my_loss.py"}, "should look like module:Name"),
        ({"ppo.loss": "sample_losses:absent"}, "has no class or function 'absent'"),
        ({"ppo.loss": {"sample_losses:noisy": {"cof": 1}}}, "Cannot call the loss .*'cof'"),
        ({"ppo.magnet": {"coef": 1, "reference": "nowhere"}}, "no checkpoint at nowhere"),
        ({"ppo.magnet.cof": 1}, "unknown key 'ppo.magnet.cof'"),
    ],
)
def test_a_rule_that_cannot_work_is_refused_before_anything_is_written(tmp_path, overrides, cause):
    with pytest.raises(SchottenError, match=cause):
        train_tiny(tmp_path / "run", overrides)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("reverse", [False, True])
def test_the_magnet_adds_its_divergence(reverse):
    batch, theirs = first_batch("champion")
    pair = [torch.distributions.Categorical(logits=each) for each in (batch.log_probs, theirs)]
    finite = [torch.distributions.Categorical(probs=each.probs + 1e-30) for each in pair]
    loss, figures = magnet(batch, 2, decay=2, reference="champion", reverse=reverse)
    first, second = finite[:: -1 if reverse else 1]
    expected = batch.mean((first.probs * (first.probs.log() - second.probs.log())).sum(1))
    torch.testing.assert_close(figures["magnet_kl"], expected, rtol=1e-3, atol=0)
    torch.testing.assert_close(loss, batch.ppo_loss + 2 * 0.75**2 * figures["magnet_kl"])


def test_the_magnet_is_a_loss_like_any_other_and_pulls_towards_its_reference(tmp_path):
    write_checkpoint(teacher := tmp_path / "teacher.safetensors")
    options = {"coef": 10, "reference": str(teacher)}
    built_in = train_tiny(tmp_path / "built-in", {"ppo.magnet": options})
    named = train_tiny(tmp_path / "named", {"ppo.loss": {"training.ppo.magnet:magnet": options}})
    assert same_tensors(weights(built_in), weights(named))
    weak = train_tiny(tmp_path / "weak", {"ppo.magnet": options | {"coef": 1e-9}})
    assert metrics(built_in)[-1]["magnet_kl"] < metrics(weak)[-1]["magnet_kl"] / 2
    assert str(tmp_path).encode() not in (built_in / "latest.safetensors").read_bytes()


def test_the_lagged_copy_is_renewed_and_may_be_added_on_resuming(tmp_path):
    run = train_tiny(tmp_path)
    more = {"total_steps": 9 * UPDATE, "ppo.average": 0.5, "ppo.magnet": {"coef": 1, "every": 8 * UPDATE}}
    saved = tensors(training.train(resume=run, overrides=more))
    lagged, live = ({name: saved[f"shared.{part}.{name}"] for name in weights(run)} for part in ("lagged", "live"))
    assert not same_tensors(lagged, live)
    saved = tensors(training.train(resume=run, overrides={"total_steps": 16 * UPDATE}))
    assert all(torch.equal(saved[f"shared.lagged.{name}"], saved[f"shared.live.{name}"]) for name in live)


def test_an_average_of_the_whole_run_is_the_mean_of_its_weights(tmp_path):
    each = train_tiny(tmp_path / "each", {"checkpoints.every": UPDATE})
    history = [weights(path) for path in sorted(each.glob("step-*"))]
    for name, mean in weights(train_tiny(tmp_path / "mean", {"ppo.average": 1})).items():
        torch.testing.assert_close(mean, torch.stack([step[name] for step in history]).mean(0))


def test_distilling_from_oneself_adds_the_entropy():
    examples = runpy.run_path(str(EXAMPLES / "my_loss.py"))
    batch, _ = first_batch("uniform")
    loss, figures = examples["distil"](batch, teacher="lagged")
    torch.testing.assert_close(loss, batch.ppo_loss + 0.75 * batch.mean(batch.entropy))
    torch.testing.assert_close(figures["agreement"], batch.mean(torch.ones_like(batch.value)))


def test_reinforce_takes_the_first_step_that_ppo_takes(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    learners = [
        Learner(tiny_config({"ppo.loss": loss, "ppo.minibatch": 1000}), torch.device("cpu"))
        for loss in (None, "my_loss:reinforce")
    ]
    for learner in learners:
        learner.update(0)
    plain, ours = (learner.shared_state()["optimizer.0.momentum"] for learner in learners)
    assert plain.any()
    torch.testing.assert_close(ours, plain)


def test_a_function_is_taken_as_the_loss_and_its_figure_stays_apart_from_the_magnets(tmp_path):
    settings = {"ppo.loss": sample_losses.own_magnet, "ppo.magnet.coef": 0.1, "total_steps": UPDATE}
    [row] = metrics(train_tiny(tmp_path, settings))
    assert row["loss/magnet_kl"] == -7 < 0 <= row["magnet_kl"]
    assert "sample_losses:own_magnet" in (tmp_path / "config.yaml").read_text("utf-8")
    with pytest.raises(SchottenError, match="top level of a module"):
        tiny_config({"ppo.loss": lambda batch: batch.ppo_loss})
    with pytest.raises(SchottenError, match="Move 'loss' to a module"):  # as a worker finds a script's function
        train_tiny(tmp_path / "other", {"ppo.loss": "__main__:loss"})


def test_a_changed_checkpoint_that_a_loss_reads_is_mentioned_on_resuming(tmp_path):
    teacher = write_checkpoint(tmp_path / "teacher.safetensors")
    loss = {"ppo.loss": {"sample_losses:watching": {"name": str(teacher)}}}
    run = train_tiny(tmp_path / "run", loss | {"total_steps": UPDATE})
    with warnings.catch_warnings(action="error"):
        training.train(resume=run, overrides={"total_steps": 2 * UPDATE}, trust_code=True)
    write_checkpoint(teacher, steps=1)
    with pytest.warns(UserWarning, match=r"teacher\.safetensors has changed"):
        training.train(resume=run, overrides={"total_steps": 3 * UPDATE}, trust_code=True)
    sample_losses.seen.clear()

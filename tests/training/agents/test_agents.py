"""The texts that name agents."""

import copy
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from sample_agents import write_checkpoint
from tiny_runs import train_tiny

from schotten_env import BatchEnv, Game, Rules, SchottenError
from schotten_env.bots.specs import find_agent
from training import evaluate, load_agent, train
from training.agents.loading import rules_for


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry not in ("", ".")])
    return tmp_path


def openings(agent, **rules):
    return agent.act_batch(BatchEnv(16, seed=0, **rules).reset()).tolist()


@pytest.mark.parametrize("tactics", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "random",
        "heuristic",
        "heuristic-v1",
        "ismcts",
        "ismcts:20",
        "champion",
        "champion-v1",
        "run/latest.safetensors",
        "run",
        "sample:run",
        "search:champion",
        "search:2:run",
        "py:sample_agents:Lowest",
        "noisy:0.5:heuristic",
        "noisy:.5:sample:run",
        "noisy:1:py:sample_agents:Lowest",
    ],
)
def test_every_kind_of_agent_plays_legal_moves_alone_and_in_a_batch(here, text, tactics):
    write_checkpoint(here / "run" / "latest.safetensors", tactics)
    agent = load_agent(text, seed=1, tactics=tactics)
    obs = BatchEnv(2, seed=0, tactics=tactics).reset()
    assert obs["action_mask"][[0, 1], agent.act_batch(obs)].all()
    single = Game(seed=5, tactics=tactics).observe(0)
    action = agent.act(single)
    assert type(action) is int
    assert single["action_mask"][action]


@pytest.mark.parametrize(
    ("text", "tactics", "name"),
    [
        ("heuristic", False, "heuristic-v1"),
        ("champion", False, "champion-v3"),
        ("champion", True, "champion-tactics-v3"),
        ("noisy:0.30:champion", True, "noisy:0.3:champion-tactics-v3"),
        ("search:7:champion", False, "search:7:champion-v3"),
    ],
)
def test_a_resolved_name_gives_the_version_and_can_be_loaded_again(text, tactics, name):
    assert find_agent(text, Rules(tactics=tactics)).name == name
    assert find_agent(name, rules_for([name], {})).name == name


def test_a_run_folder_resolves_to_its_latest_checkpoint(here):
    latest = write_checkpoint(Path("my run é") / "latest.safetensors")
    assert find_agent("sample:my run é", Rules()).name == f"sample:{latest}"


def test_names_are_tried_before_paths(here):
    write_checkpoint(here / "random" / "latest.safetensors")
    assert not hasattr(load_agent("random"), "policy")
    assert hasattr(load_agent("./random"), "policy")
    assert hasattr(load_agent(Path("random")), "policy")


@pytest.mark.parametrize("prefix", ["", "sample:", "search:", "search:200:"])
def test_a_windows_path_is_a_path(prefix):
    with pytest.raises(SchottenError, match=r"no checkpoint at Q:\\runs\\a\."):
        load_agent(prefix + r"Q:\runs\a")


def test_only_sampling_depends_on_the_seed(here):
    write_checkpoint(here / "run" / "latest.safetensors")
    assert openings(load_agent("run", seed=1)) == openings(load_agent("run", seed=2))
    assert openings(load_agent("sample:run", seed=1)) == openings(load_agent("sample:run", seed=1))
    assert openings(load_agent("sample:run", seed=1)) != openings(load_agent("sample:run", seed=2))


def test_a_tactic_checkpoint_brings_tactic_cards_unless_told_otherwise(here):
    path = write_checkpoint(here / "tactics.safetensors", tactics=True)
    assert rules_for(["random", f"sample:{path}"], {"expert": True}) == Rules(tactics=True, expert=True)
    assert rules_for([load_agent(path)], {}) == Rules(tactics=True)
    with pytest.raises(SchottenError, match="only the tactic game"):
        load_agent(path, tactics=False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("heuristc", "Did you mean 'heuristic'"),
        ("Champion", "Did you mean 'champion'"),
        ("chapmion", "Did you mean 'champion'"),
        ("", "The names are"),
        ("champion-v99", "no champion-v99"),
        ("ismcts:many", "many"),
        ("search:", "needs a checkpoint"),
        ("search:heuristic", "needs a checkpoint"),
        ("search:0:champion", "worlds"),
        ("sample:3:champion", "only 'search:' takes a count"),
        ("py:sample_agents", "py:my_module:make_agent"),
        ("py:bots/mine.py:make", "module and not a path"),
        ("py:no_such_module:make", "no module 'no_such_module'"),
        ("py:sample_agents.py:Lowest", "Leave out any '.py'"),
        ("py:sample_agents:Highest", "function 'Highest'"),
        ("py:sample_agents:nothing", "must return an object with act"),
        *(
            (f"noisy:{rest}", "a share from 0 to 1")
            for rest in ("random", "1.5:random", "nan:random", "0.3:", "0.1:noisy:0.1:random")
        ),
        ("search:noisy:0.1:champion", "needs a checkpoint"),
        (3, "text or a path"),
    ],
)
def test_a_bad_name_gets_its_cause(here, text, message):
    with pytest.raises(SchottenError, match=message):
        load_agent(text)


def test_a_users_factory_gets_the_seed_and_all_rules():
    agent = load_agent("py:sample_agents:Lowest", seed=4, expert=True)
    assert (agent.seed, agent.rules) == (4, Rules(expert=True).to_dict())


def test_a_users_module_is_found_in_the_current_folder(here):
    (here / "bot_from_here.py").write_text("from sample_agents import Lowest as make\n", encoding="utf-8")
    assert load_agent("py:bot_from_here:make", seed=9).seed == 9


def test_an_import_that_fails_inside_a_users_module_is_not_called_a_missing_module(here):
    (here / "bot_with_needs.py").write_text("\nimport not_installed\n", encoding="utf-8")
    with pytest.raises(SchottenError, match=r"bot_with_needs.py, line 2: ModuleNotFoundError.*not_installed"):
        load_agent("py:bot_with_needs:make")


def test_an_error_in_a_users_agent_gives_its_line_and_keeps_its_cause():
    with pytest.raises(SchottenError, match=r"Crasher' failed at .*sample_agents.py, line \d+: ZeroDivision") as raised:
        load_agent("py:sample_agents:Crasher").act(Game(seed=0).observe(0))
    assert isinstance(raised.value.__cause__, ZeroDivisionError)


def test_an_agent_that_remembers_refuses_to_mix_games():
    with pytest.raises(SchottenError, match="instance for each game"):
        openings(load_agent("py:sample_agents:Remembering"))


@pytest.mark.parametrize("text", ["random", "sample:run", "py:sample_agents:Lowest"])
def test_a_loaded_agent_can_be_copied_and_pickled(here, text):
    write_checkpoint(here / "run" / "latest.safetensors")
    agent = load_agent(text)
    copies = [copy.deepcopy(agent), pickle.loads(pickle.dumps(agent))]
    assert np.equal([openings(other) for other in copies], openings(agent)).all()


def test_a_checkpoint_that_names_a_users_network_needs_trust(here):
    (here / "own_network.py").write_text("from training.networks.mlp import MLP as Network\n", encoding="utf-8")
    path = write_checkpoint(here / "own.safetensors", custom="own_network:Network")
    del sys.modules["own_network"]
    with pytest.raises(SchottenError, match="--trust-code"):
        load_agent(f"sample:{path}")
    assert "own_network" not in sys.modules
    assert len(openings(load_agent(path, trust_code=True))) == 16


def test_a_users_factory_gets_all_that_follows_its_name_as_an_argument():
    agent = load_agent(r"py:sample_agents:Lowest:C:\my models\a.zip")
    assert agent.rules == Rules().to_dict() | {"argument": r"C:\my models\a.zip"}


def test_noise_over_an_agent_that_remembers_leaves_it_every_move_of_one_game():
    assert evaluate("noisy:0.5:py:sample_agents:Remembering", "random", games=6)[0]["games"] == 6
    assert not hasattr(load_agent("noisy:0.5:heuristic"), "reset")


def test_more_noise_is_weaker():
    scores = [evaluate(f"noisy:{share}:heuristic", "heuristic", games=400)[0]["score"] for share in (0, 0.1, 0.4)]
    assert 0.5 == scores[0] > scores[1] + 0.1 > scores[2] + 0.2


def test_noise_hides_no_code_from_the_question_of_trust_and_gets_a_lasting_name(here):
    pool = {"opponents": {"share": 0.5, "agents": ["noisy:0.1:py:sample_agents:Lowest", "noisy:0.1:champion"]}}
    run = train_tiny(here / "run", pool | {"total_steps": 1})
    assert "noisy:0.1:champion-v3" in (run / "config.yaml").read_text()
    with pytest.raises(SchottenError, match="--trust-code"):
        train(resume=run)

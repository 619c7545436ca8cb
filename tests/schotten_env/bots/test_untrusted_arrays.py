"""Whatever is in the arrays, an agent gives a legal move for a real position, or our error."""

import re
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
import torch
from folders import ROOT
from moments import MAIN_RULES, moments, rules_id, stacked

import schotten_env
from schotten_env import Game, SchottenError, move_text
from schotten_env.bots.base import real_positions
from training import load_agent

NAMES = ["random", "heuristic", "ismcts:5", "noisy:0.5:heuristic", "champion", "sample:champion", "search:2:champion"]
each_agent = pytest.mark.parametrize("name", NAMES)


@pytest.mark.slow
def test_a_share_of_the_fuzzing_under_bounds_checks():
    command = [sys.executable, ROOT / "benchmarks" / "fuzz_agents.py", "--cases", "2000"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    answered = {
        name: int(count.replace(",", "")) for name, count in re.findall(r"^(\S+): ([\d,]+)$", done.stdout, re.M)
    }
    assert len(answered) == 9
    assert 100 < answered["search:1:champion"] < 1000


@pytest.mark.parametrize("rules", MAIN_RULES, ids=rules_id)
def test_every_real_observation_is_accepted_from_either_seat(rules):
    views = [game.observe(player)["observation"] for game in moments(rules) for player in range(2)]
    no_moves = np.zeros((len(views), len(Game(0, **rules).observe(0)["action_mask"])), np.int8)
    assert len(real_positions(np.stack(views), no_moves)[0]) == len(views)


@each_agent
@pytest.mark.parametrize("tactics", [False, True])
def test_a_scaled_or_sampled_observation_is_refused(name, tactics):
    agent, space = load_agent(name, tactics=tactics), schotten_env.env(tactics=tactics).observation_space("player_0")
    obs = moments({"tactics": tactics})[1].observe(moments({"tactics": tactics})[1].to_move)
    space.seed(0)
    for bad, cause in [
        (obs | {"observation": obs["observation"] / space["observation"].high}, "scaled or changed"),
        (obs | {"observation": obs["observation"].astype(int) + 256}, "scaled or changed"),
        (obs | {"observation": obs["observation"].astype(str)}, "whole numbers"),
        (obs | {"action_mask": np.ones_like(obs["action_mask"])}, "mask does not fit"),
        (obs | {"observation": torch.tensor(obs["observation"]).float().requires_grad_()}, "plain arrays"),
        (space.sample(), "no possible position"),
    ]:
        with pytest.raises(SchottenError, match=cause):
            agent.act(bad)


@pytest.mark.parametrize(
    ("key", "most", "too_many", "part", "shown_as"),
    [
        ("points", [9 * 22, 0], [9 * 22 + 1, 0], "points", [*divmod(9 * 22 + 1, 10), 0, 0]),
        ("rounds_played", 2, 3, "rounds_left", 0),
        ("tactics_played", [5, 5], [6, 5], "tactics_played", [6, 5]),
    ],
)
def test_agents_and_the_position_reader_draw_the_same_line(key, most, too_many, part, shown_as):
    position, agent = Game(0, tactics=True, rounds=3, first_player=0).to_dict(), load_agent("random")
    obs = Game.from_dict(position | {key: most}).observe(0)
    assert obs["action_mask"][agent.act(obs)]
    obs["observation"][schotten_env.observation_layout(tactics=True)[part].slice] = shown_as
    with pytest.raises(SchottenError, match="no possible position"):
        agent.act(obs)
    with pytest.raises(SchottenError, match=key):
        Game.from_dict(position | {key: too_many})


@each_agent
def test_whole_numbers_in_any_type_give_the_same_moves(name):
    obs = stacked(moments({})[:4])
    forms = [
        obs,
        {key: rows.tolist() for key, rows in obs.items()},
        {key: np.asfortranarray(rows) for key, rows in obs.items()},
    ]
    forms += [
        {"observation": obs["observation"].astype(kind), "action_mask": obs["action_mask"] != 0}
        for kind in ("f2", "u8")
    ]
    assert len({tuple(load_agent(name).act_batch(form)) for form in forms}) == 1


@pytest.mark.parametrize("name", [*NAMES, "py:sample_agents:Lowest"])
def test_the_row_of_a_finished_game_is_answered_in_a_batch(name):
    agent, finished = load_agent(name), 0
    envs = gym.make_vec("schotten_env:SchottenTotten-v0", 2, opponent="random", illegal_action="raise")
    obs, _ = envs.reset(seed=0)
    while finished < 3:
        obs, _, terminated, _, _ = envs.step(agent.act_batch(obs))
        finished += terminated.sum()
    assert obs["action_mask"][range(2), agent.act_batch(obs)].all()
    assert move_text(agent.act({key: rows[terminated][0] for key, rows in obs.items()})) == "pass"
    obs["action_mask"][terminated] = 0  # as `Game.observe` gives it
    assert not agent.act_batch(obs)[terminated].any()
    obs["action_mask"][terminated, 0] = 1
    with pytest.raises(SchottenError, match="does not fit"):
        agent.act_batch(obs)


def test_a_finished_game_is_assessed_in_a_batch_and_refused_alone():
    agent, over = load_agent("champion"), next(game for game in moments({}) if game.is_over).observe(0)
    probabilities, values = agent.assess({key: np.stack([over[key], Game(0).observe(0)[key]]) for key in over})
    assert probabilities.sum(1) == pytest.approx([0, 1])
    assert np.isfinite(values).all()
    with pytest.raises(SchottenError, match="allows no move"):
        agent.act(over)

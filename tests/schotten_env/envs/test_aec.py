import copy
import pickle
import warnings

import numpy as np
import pettingzoo
import pytest
from moments import MAIN_RULES, RULE_COMBINATIONS, aec_trace, moments, rules_id
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.test.state_test import test_state as check_state
from pettingzoo.test.state_test import test_state_space as check_state_space
from puzzles import position

import schotten_env
from schotten_env import ENDING_NAMES, Game, IllegalMove, SchottenError, parse_move
from schotten_env.engine.state import STATE

pytestmark = pytest.mark.filterwarnings("error")
each_game = pytest.mark.parametrize("rules", MAIN_RULES, ids=rules_id)

TWO_WINS = {"stone_1": ("R1 R2 R3", ""), "stone_2": ("G1 G2 G3", ""), "stone_3": ("B7 B8", "")}


def started(start=None, seed=0, **options):
    env = schotten_env.env(**options)
    env.reset(seed=seed, options={"position": start})
    return env


def final_steps(env):
    results = {}
    for agent in env.agent_iter():
        _, reward, terminated, truncated, info = env.last()
        assert (terminated, truncated) == (True, False)
        results[agent] = reward
        env.step(None)
    return results, info


@pytest.mark.parametrize("rules", RULE_COMBINATIONS, ids=rules_id)
@pytest.mark.parametrize("view", ["cards", "features"])
def test_pettingzoos_checkers_pass_without_warnings(rules, view):
    rules = rules | {"view": view}
    if pettingzoo.__version__.startswith("1.27."):  # it advises against any masked observation but its own games'
        warnings.filterwarnings("ignore", "Observation space for each agent probably|Observation is not a NumPy array")
    env = pettingzoo.make("aec", "schotten/schotten_totten-v0", **rules)
    for agent in env.possible_agents:
        env.action_space(agent).seed(0)
    api_test(env, num_cycles=300)
    seed_test(lambda: schotten_env.env(**rules), num_cycles=30)
    check_state_space(env)
    check_state(schotten_env.env(illegal_action="forfeit", **rules), num_cycles=10)


def test_pettingzoos_render_checker_passes():
    render_test(lambda render_mode=None: schotten_env.env(render_mode, illegal_action="forfeit"))


@each_game
def test_a_reused_environment_equals_a_fresh_one(rules):
    used = started(moments(rules)[1], seed=1, **rules)
    aec_trace(used)
    used.reset(seed=5)
    fresh = started(seed=5, **rules)
    assert used.game.to_dict() == Game(5, **rules).to_dict()
    for _ in range(2):
        assert aec_trace(used) == aec_trace(fresh)
        used.reset()
        fresh.reset(options={"unknown": 1})
    assert used.game.seed != 5


@each_game
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_identically_and_independently_from_any_phase(rules, clone):
    for game in {game.phase: game for game in moments(rules) if not game.is_over}.values():
        env = started(game, **rules)
        twin = clone(env)
        assert twin.game._states.dtype is STATE
        assert aec_trace(twin) == aec_trace(env) != []
        env.reset()
        twin.reset()
        assert twin.game.to_dict() == env.game.to_dict()


@pytest.mark.parametrize("winner", [0, 1])
def test_each_seat_gets_its_own_reward(winner):
    order = slice(None, None, -1 if winner else 1)
    stones = {name: sides[order] for name, sides in TWO_WINS.items()}
    start = position(*("B9", "N1")[order], owners={1: winner, 2: winner}, **stones).to_dict() | {"to_move": winner}
    env = started(start)
    env.step(parse_move("B9@3"))
    rewards, info = final_steps(env)
    assert rewards == {f"player_{winner}": 1, f"player_{1 - winner}": -1}
    assert info == {"winner": winner, "ending": ENDING_NAMES.index("adjacent"), "forfeit": False}


def test_a_draw_gives_nothing_to_either():
    env = started(position(clan_deck=""))
    env.step(486)
    env.step(486)
    rewards, info = final_steps(env)
    assert (rewards, info["winner"]) == ({"player_0": 0, "player_1": 0}, -1)


@each_game
def test_rewards_come_only_at_the_end_of_the_series(rules):
    env = started(**rules)
    rewards = [step[2] for step in aec_trace(env)]
    assert not any(rewards[:-2])
    assert sum(rewards) == 0
    assert env.game.to_dict()["rounds_played"] == rules.get("rounds", 1)


@pytest.mark.parametrize("action", [486, 487, -1, 10**30, None, 1.5, np.array([1, 2])])
def test_an_illegal_action_raises_and_changes_nothing(action):
    env = started()
    with pytest.raises(IllegalMove):
        env.step(action)
    assert aec_trace(env) == aec_trace(started())


@pytest.mark.parametrize("player", [0, 1])
@pytest.mark.parametrize("action", [486, 10**30])
def test_a_forfeit_is_zero_sum_and_said_in_info(player, action):
    env = started(illegal_action="forfeit", first_player=player, rounds=3)
    env.step(action)
    rewards, info = final_steps(env)
    assert rewards == {f"player_{player}": -1, f"player_{1 - player}": 1}
    assert info["forfeit"] is True
    assert Game.from_dict(env.game.to_dict()).ending == "forfeit"


def test_calls_out_of_order_are_refused():
    env = schotten_env.env(illegal_action="forfeit")
    for call in (env.last, env.state, env.agent_iter, lambda: env.step(0), lambda: env.observe("player_0")):
        with pytest.raises(SchottenError, match=r"Call reset\(\)"):
            call()
    env.reset()
    env.step(486)
    with pytest.raises(IllegalMove, match="must be None"):
        env.step(0)
    final_steps(env)
    with pytest.raises(SchottenError, match=r"Call reset\(\)"):
        env.step(None)


@pytest.mark.parametrize("options", [{"illegal_action": "ignore"}, {"render_mode": "text"}, {"tactic": True}])
def test_a_bad_option_is_named(options):
    with pytest.raises(SchottenError, match=f"'{next(iter(options))}'"):
        schotten_env.env(**options)


def test_a_position_takes_the_environments_rules_and_may_not_contradict_them():
    env = started(Game(1).to_dict() | {"rules": {"tactics": False}}, expert=True)
    before = env.game.to_dict()
    assert before["rules"]["expert"]
    with pytest.raises(SchottenError, match="position has tactics=True, but the environment has tactics=False"):
        env.reset(options={"position": Game(1, tactics=True, expert=True).to_dict()})
    with pytest.raises(SchottenError, match="game is over"):
        env.reset(options={"position": before | {"phase": "over", "ending": "five"}})
    assert env.game.to_dict() == before


def test_a_render_shows_one_hand_unless_asked_for_both(capsys):
    start = position("R7", "N3")
    assert "R7" in started(start, render_mode="ansi").render()
    assert "N3" not in started(start, render_mode="ansi").render()
    assert "N3" in started(start, render_mode="ansi", reveal=True).render()
    hidden, shown = (started(start, render_mode="rgb_array", reveal=reveal).render() for reveal in (False, True))
    assert not np.array_equal(hidden, shown)
    started(start, render_mode="human").step(parse_move("R7@1"))
    assert "R7@1" in capsys.readouterr().out

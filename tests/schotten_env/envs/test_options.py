"""What all the environments do alike: the reward for stones, and what they say of things seldom meant."""

import pickle
import warnings

import gymnasium as gym
import numpy as np
import pytest
from moments import MAIN_RULES, pick, play_on, rules_id
from pettingzoo.utils import random_demo
from puzzles import position

import schotten_env
from schotten_env import BatchEnv, Game, Rules, SchottenError, parse_move
from schotten_env.records import Record
from training.play.session.history import History

ID = "schotten_env:SchottenTotten-v0"
MAKERS = [
    schotten_env.env,
    lambda **options: BatchEnv(2, **options),
    lambda **options: gym.make(ID, **options),
    lambda **options: gym.make_vec(ID, 2, **options),
]
each_environment = pytest.mark.parametrize("make", MAKERS, ids=["aec", "batch", "single", "vector"])

pytestmark = pytest.mark.filterwarnings("error")


def expected_return(game, moves, player):
    steps = History(Record(game.rules, game.seed, ("a", "b"), moves), 0).steps
    lead = sum(1 if claim.player == player else -1 for step in steps for claim in step.claims)
    return {None: 0, player: 1, 1 - player: -1}[game.winner] + 0.25 * lead


@pytest.mark.parametrize("rules", MAIN_RULES, ids=rules_id)
@pytest.mark.parametrize("view", ["cards", "features"])
def test_each_claim_of_a_series_is_paid_once_and_costs_the_other_as_much(rules, view):
    env, totals, moves = schotten_env.env(reward="stones", view=view, **rules), {"player_0": 0, "player_1": 0}, []
    env.reset(seed=1)
    for turn, agent in enumerate(env.agent_iter()):
        obs, reward, over, *_ = env.last()
        totals[agent] += reward
        before = env.game.to_dict()
        env.step(None if over else pick(obs["action_mask"], turn))
        moves += [env.game.last_move] * (env.game.to_dict() != before)
    assert list(totals.values()) == [expected_return(env.game, moves, player) for player in range(2)]


@pytest.mark.parametrize("seat", [0, 1])
def test_the_learner_is_paid_for_its_claims_and_its_opponents(seat):
    env, total = gym.make(ID, reward="stones", seat=seat, expert=True), 0
    obs, _ = env.reset(seed=2)
    for turn in range(40):
        obs, reward, over, *_ = env.step(pick(obs["action_mask"], turn))
        total += reward
        owners = [stone["owner"] for stone in env.unwrapped.game.to_dict()["stones"]]
        assert total == 0.25 * (owners.count(seat) - owners.count(1 - seat)) - over
        if over:
            break
    assert total <= -1.5


def test_a_claim_is_paid_at_its_own_step():
    batch = BatchEnv(1, reward="stones")
    batch.reset(options={"position": position("R9", "N1", stone_4=("R7 R8", ""))})
    assert batch.step([parse_move("R9@4")])[1].tolist() == [[0.25, -0.25]]


@each_environment
@pytest.mark.parametrize("option", ["rules", "view", "reveal", "illegal_action", "reward", *Rules().to_dict()])
def test_a_fixed_option_refuses_another_value(make, option):
    env = make()
    before = getattr(env, option)
    setattr(env, option, before)
    with pytest.raises(SchottenError, match=f"'{option}' cannot be changed"):
        setattr(env, option, None)
    assert getattr(env, option) == before


@each_environment
@pytest.mark.parametrize(
    ("keyword", "advice"), [("frameskip", "The options are"), ("tactic", "'tactics'"), ("rewards", "mean 'reward'")]
)
def test_an_unknown_keyword_is_pythons_type_error_with_our_advice(make, keyword, advice):
    with pytest.raises(
        TypeError, match=rf"__init__\(\) got an unexpected keyword argument '{keyword}'.*{advice}"
    ) as error:
        make(**{keyword: 1})
    assert isinstance(error.value, SchottenError)


@each_environment
def test_rendering_without_a_mode_warns_and_a_mode_can_be_given_later(make):
    env = make()
    env.reset(seed=0)
    with pytest.warns(UserWarning, match="no render_mode"):
        assert not np.any(env.render())
    env.render_mode = "ansi"
    assert "Clan deck" in str(env.render())


def test_pettingzoos_demo_runs():
    with pytest.warns(UserWarning, match="no render_mode"):
        assert random_demo(schotten_env.env()) == 0


def step_illegally(env):
    return env.step([-1, -1] if hasattr(env, "num_envs") else -1)


@each_environment
@pytest.mark.parametrize("view", ["cards", "features"])
def test_a_learner_that_forgets_the_mask_is_told_once(make, view):
    env = make(view=view, illegal_action="forfeit")
    with pytest.warns(UserWarning, match="keeps forfeiting") as said:  # noqa: PT031
        for _ in range(50):
            env.reset()
            step_illegally(env)
    assert len(said) == 1


@pytest.mark.parametrize("view", ["cards", "features"])
@pytest.mark.parametrize("rounds", [1, 3])
def test_a_forfeit_costs_every_stone_that_is_left(view, rounds):
    envs = gym.make_vec(ID, 2, view=view, reward="stones", rounds=rounds)
    envs.reset(seed=0)
    assert step_illegally(envs)[1].tolist() == [-1 - 0.25 * 9 * rounds] * 2
    assert step_illegally(envs)[1].tolist() == [0, 0]  # the idle step
    batch = BatchEnv(2, view=view, reward="stones", illegal_action="forfeit")
    batch.reset(options={"position": position("R9 G1", "N1 N2", stone_4=("R7 R8", ""))})
    batch.step([parse_move("R9@4") if view == "cards" else 3] * 2)
    assert step_illegally(batch)[1].tolist() == [[3, -3]] * 2


def test_a_vectors_seat_and_render_mode_can_be_assigned():
    envs = gym.make_vec(ID, 2, seat=0)
    envs.seat = 1
    envs.set_attr("render_mode", "ansi")
    assert envs.reset(seed=0)[1]["seat"].tolist() == [1, 1]
    assert envs.render() == envs.call("render") != (None, None)


def test_a_position_whose_other_hand_is_empty_by_mistake_gets_one_warning():
    forgotten = {key: value for key, value in position("R1").to_dict().items() if key != "clan_deck"}
    with pytest.warns(UserWarning, match="Their hand has 0 of its 6 cards") as said:
        schotten_env.env().reset(options={"position": forgotten})
    assert len(said) == 1
    with warnings.catch_warnings(action="error"):
        Game.from_dict(position("R1", clan_deck="").to_dict())


@each_environment
@pytest.mark.parametrize("view", ["cards", "features"])
def test_an_environment_from_read_only_buffers_goes_on_and_resets(make, view):
    env = make(
        view=view, reward="stones", **{"opponent": ["random", "noisy:0.5:heuristic"]} if make in MAKERS[2:] else {}
    )
    env.reset(seed=0)
    buffers = []
    data = pickle.dumps(env, 5, buffer_callback=buffers.append)
    twin = pickle.loads(data, buffers=[bytes(buffer) for buffer in buffers])
    assert play_on(twin) == play_on(env)
    twin.reset(), env.reset()
    assert play_on(twin) == play_on(env)


@each_environment
def test_numpys_values_serve_as_options(make):
    env = make(
        tactics=np.True_, rounds=np.array(3), scoring=np.str_("publisher"), reveal=np.False_, view=np.str_("features")
    )
    assert repr((env.rules, env.reveal, env.view)) == repr((Rules(True, False, 3, "publisher"), False, "features"))


def test_the_seat_and_the_autoreset_mode_can_be_assigned():
    env, envs = gym.make("schotten_env:SchottenTotten-v0"), gym.make_vec("schotten_env:SchottenTotten-v0", 8)
    env.seat = 1
    envs.set_attr("seat", 1)
    envs.autoreset_mode = "SameStep"
    envs.opponent = np.array(["random", "heuristic"])
    assert {env.reset(seed=seed)[1]["seat"] for seed in range(8)} == {*envs.reset(seed=range(8))[1]["seat"]} == {1}
    assert envs.metadata["autoreset_mode"] is gym.vector.AutoresetMode.SAME_STEP
    assert envs.step(envs.action_masks().argmin(1).astype(object))[4]["_final_obs"].all()
    with pytest.raises(SchottenError, match="share one 'seat'"):
        envs.set_attr("seat", [0, 1] * 4)

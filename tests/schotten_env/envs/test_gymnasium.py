import copy
import pickle
import random

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from moments import MAIN_RULES, RULE_COMBINATIONS, gym_trace, moments, pick, picks, plain, rules_id
from moments import with_hidden_cards_shuffled as shuffled
from puzzles import position

from schotten_env import Game, IllegalMove, SchottenError, make_bot, parse_move
from schotten_env.engine.state import STATE

ID = "schotten_env:SchottenTotten-v0"

pytestmark = pytest.mark.filterwarnings("error")
each_game = pytest.mark.parametrize("rules", MAIN_RULES, ids=rules_id)


class FirstMove:
    def act(self, obs):
        return obs["action_mask"].argmax()


class Counting:
    """Its move depends on how many it has made in this game."""

    def reset(self):
        self.moves = 0

    def act(self, obs):
        self.moves += 1
        return pick(obs["action_mask"], self.moves)


class Answering:
    def __init__(self, answer):
        self.act = lambda _: answer


def started(seed=0, start=None, **options):
    env = gym.make(ID, **{"opponent": "random"} | options)
    env.reset(seed=seed, options={"position": start})
    return env


@pytest.mark.parametrize("rules", RULE_COMBINATIONS, ids=rules_id)
@pytest.mark.parametrize("view", ["cards", "features"])
def test_gymnasiums_checker_passes_without_warnings(rules, view):
    check_env(
        gym.make(ID, view=view, **rules).unwrapped, skip_render_check=rules["rounds"] > 1 or rules["first_player"] != 0
    )


@each_game
@pytest.mark.parametrize("seat", [0, 1])
def test_the_default_opponent_is_the_heuristic_and_the_learner_gets_its_own_reward(rules, seat):
    env, game, bot = gym.make(ID, seat=seat, **rules), Game(4, **rules), make_bot("heuristic-v1")
    (obs, info), reward, terminated = env.reset(seed=4), 0, False
    for turn in range(1000):
        while not game.is_over and game.to_move != seat:
            game.play(bot.act(game.observe(game.to_move)))
        assert env.unwrapped.game.to_dict() == game.to_dict()
        expected = game.observe(seat)
        expected["action_mask"][parse_move("pass")] |= game.is_over
        assert (plain(obs), terminated, info["seat"]) == (plain(expected), game.is_over, seat)
        assert plain(env.get_wrapper_attr("action_masks")()) == plain(obs["action_mask"])
        assert reward == {None: 0, seat: 1, 1 - seat: -1}[game.winner]
        if terminated:
            break
        action = bot.act(obs) if seat else pick(obs["action_mask"], turn)
        game.play(action)
        obs, reward, terminated, _, info = env.step(action)
    assert info["winner"] == (-1 if game.winner is None else game.winner)


def test_a_random_seat_is_fair_and_apart_from_a_random_first_player():
    envs = gym.make_vec(ID, num_envs=400, opponent="random", first_player="random")
    seats = envs.reset(seed=0)[1]["seat"]
    openers = np.array([Game(seed, first_player="random").to_move for seed in range(400)])
    assert np.bincount(2 * seats + openers).min() > 70


def test_the_random_opponent_uses_every_card_and_stone():
    env, slots = gym.make(ID, opponent="random", seat=1), set()
    start = Game(0).to_dict()
    for seed in range(400):
        env.reset(seed=seed, options={"position": start})
        slots.add(env.unwrapped.game.last_move)
    assert slots == set(Game(0).legal_moves())


@pytest.mark.parametrize(
    ("opponent", "rules"),
    [
        *(("random", rules) for rules in MAIN_RULES),
        *((opponent, MAIN_RULES[3]) for opponent in ["heuristic", "ismcts:3", FirstMove(), Counting()]),
    ],
)
def test_vector_games_equal_single_games_across_their_ends(opponent, rules):
    native = gym.make_vec(ID, num_envs=3, opponent=opponent, **rules)
    singles = gym.vector.SyncVectorEnv([lambda: gym.make(ID, opponent=copy.deepcopy(opponent), **rules)] * 3)
    assert type(native).__name__ == "SchottenTottenVectorEnv"
    assert native.metadata["autoreset_mode"] == singles.metadata["autoreset_mode"]
    assert (native.observation_space, native.action_space) == (singles.observation_space, singles.action_space)
    assert plain(native.reset(seed=8)) == plain(singles.reset(seed=8))
    finished = 0
    for turn in range(130):
        actions = picks(native.action_masks(), turn)
        actions[0] = -1 if turn == 5 else actions[0]
        result = native.step(actions)
        assert plain(result) == plain(singles.step(actions))
        finished += result[2].sum()
    assert finished > 3
    for again in [{}, {"seed": [4, None, 6]}, {"seed": 1, "options": {"reset_mask": np.array([False, True, False])}}]:
        assert plain(native.reset(**copy.deepcopy(again))) == plain(singles.reset(**again))


@pytest.mark.parametrize("seed", range(40))
def test_the_vector_equals_gymnasiums_own_under_any_options(seed):
    dice = random.Random(seed)
    rules, mode = dice.choice(MAIN_RULES), dice.choice(list(AutoresetMode))
    choices = {
        "opponent": ["random", "noisy:0.5:heuristic", ["random", "heuristic"]],
        "seat": [0, 1, "random"],
        "view": ["cards", "features"],
        "reward": ["win", "stones"],
        "max_episode_steps": [None, -1, 1, 7, 30],
    }
    options = rules | {option: dice.choice(values) for option, values in choices.items()}
    native = gym.make_vec(ID, 3, autoreset_mode=mode, copy=False, disable_env_checker=True, **options)
    singles = gym.make_vec(ID, 3, "sync", {"autoreset_mode": mode}, **options)
    starts = [game for game in moments(rules) if not game.is_over]

    def both(method, *arguments, **keywords):
        result = getattr(native, method)(*arguments, **keywords)
        assert plain(result) == plain(getattr(singles, method)(*arguments, **keywords))
        assert [game.to_dict() for game in native.call("game")] == [game.to_dict() for game in singles.call("game")]
        return result

    def reset(seeds, **more):
        game = dice.choice(starts)
        unseeded = {key: value for key, value in game.to_dict().items() if key != "seed"}
        start = dice.choice([None, game, game.to_dict(), unseeded])
        return both("reset", seed=dice.choice(seeds), options={"position": start} | more)[0]

    obs = reset([seed, [5, 5, 9]])
    for turn in range(40):
        actions = picks(obs["action_mask"], turn)
        actions[0] = -1 if dice.random() < 0.05 else actions[0]
        obs, _, terminated, truncated, _ = both("step", actions)
        again = (terminated | truncated) if mode == AutoresetMode.DISABLED else np.array([turn == 20, False, False])
        if again.any():
            obs = reset([None, turn, [None, 1, 2]], reset_mask=again)


def test_a_truncated_game_ignores_its_next_action_and_each_game_counts_its_own_steps():
    envs = gym.make_vec(ID, 2, opponent="random", illegal_action="raise", max_episode_steps=2)
    envs.reset(seed=0)
    envs.step(picks(envs.action_masks(), 0))
    envs.envs[1].reset()
    assert envs.step(picks(envs.action_masks(), 0))[3].tolist() == [True, False]
    assert envs.step([-1, pick(envs.action_masks()[1], 0)])[3].tolist() == [False, True]
    assert [envs.envs[0].step(pick(envs.action_masks()[0], 0))[3] for _ in range(2)] == [False, True]


def side_by_side(mode=AutoresetMode.NEXT_STEP, **options):
    native = gym.make_vec(ID, 3, autoreset_mode=mode, opponent="random", **options)
    singles = gym.make_vec(ID, 3, "sync", {"autoreset_mode": mode}, opponent="random", **options)
    assert plain(native.reset(seed=8)) == plain(singles.reset(seed=8))
    return native, singles


@pytest.mark.parametrize("mode", [*AutoresetMode, "SameStep"])
@pytest.mark.parametrize("options", [{}, {"view": "features", "reward": "stones", "tactics": True}], ids=rules_id)
def test_every_autoreset_mode_gives_what_gymnasiums_own_does(mode, options):
    (native, singles), finished = side_by_side(mode, **options), 0
    assert native.metadata["autoreset_mode"] == native.autoreset_mode == singles.autoreset_mode
    for turn in range(130):
        actions = picks(np.stack(singles.call("action_masks")), turn)
        result = native.step(actions)
        assert plain(result) == plain(singles.step(actions))
        finished += result[2].sum()
        if mode == AutoresetMode.DISABLED and result[2].any():
            with pytest.raises(SchottenError, match="reset_mask"):
                native.step(actions)
            assert plain(native.reset(options={"reset_mask": result[2]})) == plain(
                singles.reset(options={"reset_mask": result[2]})
            )
    assert finished > 3
    assert gym.make_vec(ID).metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP


@pytest.mark.parametrize("mode", [None, "sync"])
@pytest.mark.parametrize("tactics", [False, True])
@pytest.mark.parametrize("view", ["cards", "features"])
def test_every_row_allows_an_action_and_a_finished_one_only_the_pass(view, tactics, mode):
    envs, finished = gym.make_vec(ID, 3, mode, opponent="random", view=view, tactics=tactics), 0
    obs, _ = envs.reset(seed=0)
    passing = parse_move("pass") if view == "cards" else 63 if tactics else 54
    for turn in range(90):
        obs, _, terminated, _, _ = envs.step(picks(obs["action_mask"], turn))
        assert obs["action_mask"].any(1).all()
        assert np.nonzero(obs["action_mask"][terminated])[1].tolist() == [passing] * terminated.sum()
        assert plain(np.stack(envs.call("action_masks"))) == plain(obs["action_mask"])
        finished += terminated.sum()
    assert finished >= 3


def test_calls_and_attributes_give_what_gymnasiums_own_do():
    def used(envs):
        envs.set_attr("note", ["a", "b", "c"])
        envs.set_attr("level", 3)
        names = ["note", "level", "seat", "rules", "opponent", "render_mode", "action_space", "action_masks", "render"]
        found = [envs.get_attr(name) for name in names] + [[game.to_dict() for game in envs.call("game")]]
        found += [envs.call("reset", seed=5), envs.call("step", 0), envs.envs[1].unwrapped.seat]
        with pytest.raises(AttributeError):
            envs.get_attr("no_such_thing")
        with pytest.raises(ValueError, match="3"):
            envs.set_attr("note", ["a"])
        return plain([*found, envs.step([1, 2, 3])])

    native, singles = side_by_side(view="features", render_mode="ansi")
    assert used(native) == used(singles)


def test_gymnasiums_vector_wrappers_take_it():
    native, singles = (gym.wrappers.vector.RecordEpisodeStatistics(envs) for envs in side_by_side(reward="stones"))
    for turn in range(60):
        actions = picks(native.unwrapped.action_masks(), turn)
        native.step(actions), singles.step(actions)
    assert list(native.return_queue) == list(singles.return_queue) != []


@each_game
def test_a_reused_environment_equals_a_fresh_one(rules):
    used = started(1, **rules)
    gym_trace(used, 20)
    used.reset(seed=2)
    assert gym_trace(used, 120) == gym_trace(started(2, **rules), 120)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("opponent", ["random", "heuristic", "ismcts:3", Counting()])
def test_a_copy_goes_on_identically_and_independently(clone, opponent):
    env = started(opponent=opponent, tactics=True)
    gym_trace(env, 12)
    twin = clone(env)
    assert twin.unwrapped.game._states.dtype is STATE
    assert gym_trace(twin, 50) == gym_trace(env, 50)
    envs = gym.make_vec(ID, num_envs=2, opponent=opponent)
    actions = picks(envs.reset(seed=0)[0]["action_mask"], 0)
    assert plain(clone(envs).step(actions)) == plain(envs.step(actions))


def test_hidden_cards_change_nothing_that_the_learner_gets():
    dice, env = random.Random(0), gym.make(ID, opponent="random", **MAIN_RULES[2])
    for game in moments(MAIN_RULES[2]):
        if not game.is_over:
            starts = game, shuffled(game, game.to_move, dice)
            one, other = (plain(env.reset(options={"position": start})) for start in starts)
            info = {"seat": game.to_move, "winner": -1, "ending": 0, "forfeit": False}
            assert one == other == plain([game.observe(game.to_move), info])


@pytest.mark.parametrize("action", [486, 487, -1, 10**30])
def test_an_illegal_action_forfeits_unless_told_to_raise(action):
    obs, reward, terminated, truncated, info = started().step(action)
    assert (reward, terminated, truncated, info["forfeit"]) == (-1, True, False, True)
    assert np.flatnonzero(obs["action_mask"]).tolist() == [parse_move("pass")]
    strict = started(illegal_action="raise")
    with pytest.raises(IllegalMove):
        strict.step(action)
    assert gym_trace(strict, 5) == gym_trace(started(), 5)


def test_a_vector_step_that_raises_changes_no_game():
    envs, fresh = (gym.make_vec(ID, num_envs=2, opponent="random", illegal_action="raise") for _ in range(2))
    actions = picks(envs.reset(seed=0)[0]["action_mask"], 0)
    fresh.reset(seed=0)
    with pytest.raises(IllegalMove, match="in game 1"):
        envs.step([actions[0], 486])
    assert plain(envs.step(actions)) == plain(fresh.step(actions))


def test_a_game_that_the_opponent_wins_at_once_ends_on_the_first_step():
    won = {"stone_1": ("R1 R2 R3", ""), "stone_2": ("G1 G2 G3", ""), "stone_3": ("B7 B8 B9", "")}
    start = position("N1", "N2", owners={1: 0, 2: 0}, **won)
    assert started(start=start, seat=1).step(0)[1:3] == (-1, True)
    envs = gym.make_vec(ID, opponent="random", seat=1)
    envs.reset(options={"position": start})
    assert [envs.step([0])[1].tolist() for _ in range(2)] == [[-1], [0]]


def test_a_step_needs_a_game_in_progress():
    env = started()
    env.step(486)
    for call in (lambda: env.step(0), lambda: gym.make_vec(ID, opponent="random").step([0])):
        with pytest.raises(SchottenError, match=r"Call reset\(\)"):
            call()
    for call in (lambda: gym.make(ID).step(0), gym.make(ID, render_mode="ansi").render):
        with pytest.raises(gym.error.ResetNeeded):
            call()


@pytest.mark.parametrize(("answer", "cause"), [(486, "Illegal move pass by the opponent"), (None, "not an action")])
def test_a_faulty_opponent_is_an_error_and_not_a_win(answer, cause):
    env = started(opponent=Answering(answer), seat=0)
    with pytest.raises(IllegalMove, match=cause):
        gym_trace(env, 1)
    with pytest.raises(SchottenError, match=r"Call reset\(\)"):
        env.step(0)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"opponent": "chamipon"}, "Did you mean 'champion'"),
        ({"opponent": []}, "or a list of them"),
        ({"opponent": "noisy:2:random"}, "a share from 0 to 1"),
        ({"view": "feature"}, "'view' must be one of"),
        ({"reward": 1}, "'reward' must be one of"),
        ({"opponent": FirstMove}, "an object with act"),
        ({"seat": 2}, "'seat' must be one of 0, 1, 'random'"),
    ],
)
def test_a_bad_option_is_refused(options, cause):
    with pytest.raises(SchottenError, match=cause):
        gym.make(ID, **options)


def test_a_render_keeps_to_the_learners_view_after_the_opponents_move():
    start = position("R7 R8", "N3 N4", clan_deck="")
    env = started(start=start, opponent=FirstMove(), render_mode="ansi")
    env.step(parse_move("R7@5"))
    assert "R8" in env.render()
    assert "N4" not in env.render()
    envs = gym.make_vec(ID, num_envs=2, opponent="random", render_mode="ansi", reveal=True)
    envs.reset(options={"position": start})
    assert ["N4" in frame for frame in envs.render()] == [True, True]

import contextlib
import pickle

import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import check_env
from moments import MAIN_RULES, plain, rules_id
from pettingzoo.test import api_test, seed_test

import schotten_env
from schotten_env import IllegalMove, SchottenError, describe, parse_move

ID = "schotten_env:SchottenTotten-v0"


@pytest.mark.filterwarnings("ignore:Action space for each agent probably")
@pytest.mark.parametrize("tactics", [False, True])
def test_it_passes_the_checkers(tactics):
    check_env(gym.make(ID, view="text", tactics=tactics).unwrapped)
    api_test(schotten_env.env(view="text", tactics=tactics), num_cycles=200)
    seed_test(lambda: schotten_env.env(view="text", tactics=tactics), num_cycles=50)


@pytest.mark.parametrize("rules", MAIN_RULES, ids=rules_id)
def test_it_is_the_card_view_in_words(rules):
    words, cards = (gym.make(ID, view=view, reward="stones", **rules) for view in ("text", "cards"))
    (text, info), (obs, _), over = words.reset(seed=1), cards.reset(seed=1), False
    words.action_space.seed(0)
    while not over:
        assert (text, plain(info["action_mask"])) == (describe(obs), plain(obs["action_mask"]))
        move = words.action_space.sample(info["action_mask"])
        words = pickle.loads(pickle.dumps(words))
        text, reward, over, _, info = words.step(f"Let me see.\n\nMove: **{move}**")
        obs, *expected, _, their_info = cards.step(parse_move(move))
        assert ([reward, over], their_info) == (expected, {key: info[key] for key in their_info})
    assert text.endswith("The game is over.")


def test_a_move_line_after_a_list_of_options_is_played():
    env = gym.make(ID, view="text", seat=0)
    env.reset(seed=0)
    one, other, *_ = env.unwrapped.game.legal_moves()
    _, _, terminated, _, _ = env.step(f"Options:\nMove: {one}\nMove: {other}\n\nMove: {other}")
    assert not terminated
    assert env.unwrapped.game.to_dict()["stones"][int(other[-1]) - 1]["sides"][0] == [other[:2]]


def test_an_answer_without_a_move_forfeits_or_raises():
    env = gym.make(ID, view="text")
    env.reset(seed=0)
    with pytest.raises(IllegalMove, match="an action is text"):
        env.step(3)
    _, reward, terminated, _, info = env.step("I resign")
    assert (reward, terminated, info["forfeit"]) == (-1, True, True)
    env = schotten_env.env(view="text")
    env.reset(seed=0)
    before = env.observe("player_0")
    with pytest.raises(IllegalMove, match="last line"):
        env.step("I resign")
    assert env.observe("player_0") == before


@pytest.mark.filterwarnings("ignore:The learner keeps")
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_the_native_vector_gives_what_gymnasiums_does(mode):
    native = gym.make_vec(ID, 3, view="text", autoreset_mode=mode)
    sync = gym.make_vec(ID, 3, "sync", {"autoreset_mode": mode}, view="text")
    ours, theirs = native.reset(seed=0), sync.reset(seed=0)
    native.single_action_space.seed(0)
    for turn in range(40):
        assert plain(ours) == plain(theirs)
        answers = [native.single_action_space.sample(mask) for mask in ours[-1]["action_mask"]]
        answers[0] = answers[0] if turn % 7 else "?"
        ours, theirs = native.step(answers), sync.step(answers)


def test_gymnasiums_async_vector_gives_the_texts_through_shared_memory():
    native, apart = gym.make_vec(ID, 2, view="text"), gym.make_vec(ID, 2, "async", view="text")
    with contextlib.closing(apart):
        assert apart.reset(seed=0)[0] == native.reset(seed=0)[0]
        moves = [env.game.legal_moves()[0] for env in native.envs]
        assert apart.step(moves)[0] == native.step(moves)[0]


def test_a_batch_has_no_text_view():
    with pytest.raises(SchottenError, match="gives arrays"):
        schotten_env.BatchEnv(2, view="text")


@pytest.mark.parametrize("view", ["cards", "features", "text"])
def test_info_has_the_same_keys_and_types_at_every_step(view):
    env = gym.make(ID, view=view)
    infos = [env.reset(seed=0)[1]]
    while not infos[-1]["ending"]:
        infos.append(env.step(env.action_space.sample(env.unwrapped.action_masks()))[-1])
    assert len({tuple((key, type(value)) for key, value in info.items()) for info in infos}) == 1
    assert [info["winner"] for info in infos] == [-1] * (len(infos) - 1) + [env.unwrapped.game.winner]

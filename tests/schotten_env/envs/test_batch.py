import copy
import pickle

import numpy as np
import pytest
from moments import MAIN_RULES, picks, plain, rules_id
from puzzles import position

import schotten_env
from schotten_env import ENDING_NAMES, BatchEnv, Game, IllegalMove, SchottenError

each_game = pytest.mark.parametrize("rules", MAIN_RULES, ids=rules_id)


def trace(batch, steps):
    return [plain(batch.step(picks(batch.observe()["action_mask"], turn))) for turn in range(steps)]


@each_game
@pytest.mark.parametrize("from_position", [False, True])
def test_a_batch_equals_aec_games_across_their_ends(rules, from_position):
    batch, envs, finished = BatchEnv(3, [10, 11, 12], **rules), [schotten_env.env(**rules) for _ in range(3)], 0
    options = {"position": Game(5, **rules)} if from_position else None
    obs = batch.reset(options=options)
    for game, env in enumerate(envs):
        env.reset(seed=10 + game, options=options)
    for turn in range(300):
        for game, env in enumerate(envs):
            assert plain({key: rows[game] for key, rows in obs.items()}) == plain(env.last()[0])
            assert plain(batch.state()[game]) == plain(env.state())
            assert (batch.to_move[game], batch.game(game).last_move) == (env.game.to_move, env.game.last_move)
        actions = picks(obs["action_mask"], turn)
        obs, rewards, done, info = batch.step(actions)
        for game, env in enumerate(envs):
            env.step(actions[game])
            assert (rewards[game].tolist(), done[game]) == (list(env.rewards.values()), env.game.is_over)
            assert (ENDING_NAMES[info["ending"][game]], info["points"][game].tolist()) == (
                env.game.ending,
                env.game.points,
            )
            if done[game]:
                assert info["winner"][game] == env.infos["player_0"]["winner"]
                finished += 1
                env.reset()
    assert finished >= 3


@pytest.mark.parametrize("options", [None, {"position": Game(5)}], ids=["dealt", "position"])
def test_batches_with_different_seeds_share_no_deals(options):
    seen = []
    for seed in (0, 1, 2, 2**32, 2**64 - 1):
        batch = BatchEnv(16, seed, illegal_action="forfeit")
        batch.reset(options=options)
        for move_on in (batch.reset, lambda batch=batch: batch.step([-1] * 16)):
            move_on()
            seen += [batch.game(game).seed for game in range(16)]
    assert len(set(seen)) == len(seen)


def test_the_deals_of_a_seed_never_change_and_do_not_depend_on_the_size_of_the_batch():
    made, reset = BatchEnv(2, seed=0), BatchEnv(5)
    reset.reset(seed=0)
    for batch in (made, reset):
        assert [batch.game(game).seed for game in range(2)] == [15793235383387715774, 12390638538380655177]


@pytest.mark.parametrize(("seed", "cause"), [([1], "a list of 2"), ([1, -1], "A seed must"), ("12", "A seed must")])
def test_bad_seeds_are_refused(seed, cause):
    with pytest.raises(SchottenError, match=cause):
        BatchEnv(2, seed)


def test_a_seeded_reset_repeats_and_an_unseeded_one_deals_afresh():
    batch = BatchEnv(2, seed=3, expert=True)
    first = plain(batch.reset())
    assert plain(batch.reset()) != first
    trace(batch, 70)
    assert plain(batch.reset(seed=3)) == first
    assert trace(batch, 70) == trace(BatchEnv(2, seed=3, expert=True), 70)


def test_one_illegal_action_changes_no_game():
    batch = BatchEnv(3, seed=0)
    actions = picks(batch.reset()["action_mask"], 0)
    actions[2] = 486
    with pytest.raises(IllegalMove, match="Illegal move pass in game 2: you may pass only"):
        batch.step(actions)
    assert trace(batch, 5) == trace(BatchEnv(3, seed=0), 5)


def test_a_forfeit_ends_only_that_game():
    batch = BatchEnv(3, seed=0, illegal_action="forfeit")
    actions = picks(batch.reset()["action_mask"], 0)
    actions[1] = -5
    _, rewards, done, info = batch.step(actions)
    assert rewards.tolist() == [[0, 0], [-1, 1], [0, 0]]
    assert done.tolist() == info["forfeit"].tolist() == [False, True, False]
    assert batch.to_move.tolist() == [1, 0, 1]


@pytest.mark.parametrize("actions", [[0], [[0], [1]], [0.0, 1.0], ["R7@3", "pass"], [0, [1]], None])
def test_actions_of_the_wrong_shape_or_type_are_refused(actions):
    with pytest.raises(IllegalMove, match="Give 2 whole numbers"):
        BatchEnv(2, illegal_action="forfeit").step(actions)


def test_any_integer_array_will_do_and_is_left_alone():
    actions = picks(BatchEnv(2, seed=0).reset()["action_mask"], 0)
    frozen = actions.copy()
    frozen.flags.writeable = False
    forms = [frozen, actions.tolist(), actions.astype(np.uint16), actions.repeat(2)[::2]]
    assert [plain(BatchEnv(2, seed=0).step(form)) for form in forms] == [plain(BatchEnv(2, seed=0).step(actions))] * 4


@pytest.mark.parametrize("games", [0, -1, 2.0, 2**20 + 1])
def test_the_number_of_games_has_limits(games):
    with pytest.raises(SchottenError, match="from 1 to 1,048,576"):
        BatchEnv(games)


def test_results_stay_as_they_were_given():
    batch = BatchEnv(2, seed=0)
    kept = [batch.step(picks(batch.reset()["action_mask"], 0)), batch.to_move, batch.state()]
    before = plain(kept)
    trace(batch, 71)
    assert plain(kept) == before


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda batch: pickle.loads(pickle.dumps(batch))])
def test_a_copy_goes_on_identically_and_independently(clone):
    batch = BatchEnv(8, seed=0, tactics=True)
    trace(batch, 30)
    twin = clone(batch)
    assert trace(twin, 100) == trace(batch, 100)


def test_every_game_can_start_from_a_position_and_then_goes_its_own_way():
    batch = BatchEnv(2, seed=0, render_mode="ansi")
    start = position(clan_deck="")
    batch.reset(options={"position": start.to_dict()})
    assert batch.render() == (str(start), str(start))
    batch.step([486, 486])
    assert batch.step([486, 486])[2].all()
    assert batch.game(0).seed != batch.game(1).seed
    assert batch.game(1).to_dict() == Game(batch.game(1).seed).to_dict()

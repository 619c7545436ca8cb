import re

import numpy as np
import pytest
import torch
from moments import moments, stacked
from puzzles import position

from schotten_env import BatchEnv, Game, SchottenError, move_text
from schotten_env.engine.layout import HIDDEN_SIZE
from training.config.schema import SHIPPED_MLP, NetworkConfig
from training.networks import build_policy, warm_start
from training.networks.agent import NetworkAgent
from training.networks.inputs import Inputs

BOTH_NETWORKS = pytest.mark.parametrize("custom", [None, SHIPPED_MLP])


def fresh_policy(tactics=False, **settings):
    torch.manual_seed(0)
    return build_policy(NetworkConfig(**settings), tactics)


def move_probabilities(agent, game):
    probabilities, _ = agent.assess(stacked([game]))
    return {move_text(action): probabilities[0, action] for action in np.flatnonzero(probabilities[0])}


@BOTH_NETWORKS
@pytest.mark.parametrize("tactics", [False, True])
def test_every_kind_of_decision_gets_a_distribution_over_its_legal_moves(custom, tactics):
    obs = stacked(moments({"tactics": tactics}))
    probabilities, values = NetworkAgent(fresh_policy(tactics, custom=custom)).assess(obs)
    assert np.array_equal(probabilities > 0, obs["action_mask"] == 1)
    assert probabilities.sum(1) == pytest.approx(1, abs=1e-5)
    assert np.isfinite(values).all()


@pytest.mark.parametrize("tactics", [False, True])
def test_an_answer_does_not_depend_on_the_rest_of_the_batch(tactics):
    agent, obs = NetworkAgent(fresh_policy(tactics)), stacked(moments({"tactics": tactics}))
    backwards = {key: array[::-1] for key, array in obs.items()}
    assert agent.assess(obs)[0] == pytest.approx(agent.assess(backwards)[0][::-1], abs=1e-6)


def test_the_pair_network_knows_no_colour_and_no_direction():
    def mirrored(move):
        return move[0].translate(str.maketrans("RGBYPN", "NRGBYP")) + f"{move[1]}@{10 - int(move[3])}"

    agent = NetworkAgent(fresh_policy())
    one = position("R1 R5 G5 B9 Y2 P7", "N1 N2 N3 N4 N5 N6", stone_2=("R3 R4", "G9"))
    other = position("N1 N5 R5 G9 B2 Y7", "P1 P2 P3 P4 P5 P6", stone_8=("N3 N4", "R9"))
    expected = {mirrored(move): chance for move, chance in move_probabilities(agent, one).items()}
    assert move_probabilities(agent, other) == pytest.approx(expected, rel=1e-4)


def test_rules_that_a_network_has_not_met_do_not_change_its_moves():
    agent = NetworkAgent(fresh_policy())
    assert move_probabilities(agent, Game(0, expert=True, rounds=3)) == move_probabilities(agent, Game(0))


def test_hidden_cards_reach_the_critic_and_nothing_else():
    policy, env = fresh_policy(), BatchEnv(4, seed=0)
    obs, hidden = env.reset(), env.state()[:, -HIDDEN_SIZE:]
    one, other = (policy(policy.encode(*obs.values(), cards)) for cards in (hidden, hidden[::-1]))
    assert torch.equal(one.logits, other.logits)
    assert torch.equal(one.value, other.value)
    assert not torch.equal(one.critic_value, other.critic_value)


def test_no_nan_from_one_legal_move_or_none_or_extreme_logits():
    inputs = Inputs.from_masks(np.array([[0, 1, 0], [0, 0, 0], [1, 1, 1]], np.int8))
    logits = torch.tensor([-3e38, 3e38, -3e38, 0.0], requires_grad=True)
    log_probs = inputs.log_softmax(logits)
    entropy = -inputs.sum_by_game(log_probs.exp() * log_probs)
    (entropy.sum() + log_probs.sum()).backward()
    assert log_probs.exp().tolist() == [1, 1, 0, 0]
    assert entropy.tolist() == [0, 0, 0]
    assert logits.grad.isfinite().all()


@BOTH_NETWORKS
@pytest.mark.parametrize("tactics", [False, True])
def test_bfloat16_gives_nearly_the_answers_and_gradients_of_float32(custom, tactics):
    policy, env = fresh_policy(tactics, custom=custom), BatchEnv(5, seed=0, tactics=tactics)
    inputs = policy.encode(*env.reset().values(), env.state()[:, -HIDDEN_SIZE:])

    def run(bfloat16):
        policy.in_bfloat16 = bfloat16
        answers = torch.cat([part for part in policy(inputs) if part is not None])
        gradients = torch.autograd.grad(answers.sum(), [*policy.parameters()])
        return answers, torch.cat([gradient.flatten() for gradient in gradients])

    for exact, rough in zip(run(False), run(True), strict=True):
        assert 0 < (rough - exact).norm() < 0.1 * exact.norm()


@pytest.mark.parametrize("games", [0, 3])
def test_inputs_arrive_unchanged_by_the_one_transfer_that_a_gpu_gets(games):
    env = BatchEnv(3, seed=0)
    inputs = fresh_policy().encode(*(array[:games] for array in (*env.reset().values(), env.state()[:, -HIDDEN_SIZE:])))
    sent = inputs.to(torch.device("cpu", 1))
    assert sent is not inputs
    torch.testing.assert_close(vars(sent), vars(inputs), rtol=0, atol=0, check_device=False)


def test_a_minibatch_equals_its_games_encoded_afresh():
    policy, obs = fresh_policy(True), stacked(moments({"tactics": True}))
    games = np.array([9, 2, 30, 4])
    (batch,) = policy.encode(*obs.values()).minibatches([games])
    assert torch.equal(policy(batch).logits, policy(policy.encode(*(array[games] for array in obs.values()))).logits)


@BOTH_NETWORKS
def test_a_warm_start_carries_the_base_game_into_the_tactic_game(custom):
    base, tactic = fresh_policy(custom=custom), fresh_policy(True, custom=custom)
    warm_start(tactic, base)
    cards = {"hand": "R1 R5 G5 B9 Y2 P7", "their_hand": "N1 N2 N3", "stone_2": ("R3 R4", "G9")}
    before = move_probabilities(NetworkAgent(base), position(**cards))
    after = move_probabilities(NetworkAgent(tactic), position(**cards, tactics=True))
    assert after == pytest.approx(before, rel=1e-4)


@pytest.mark.parametrize(("before", "after"), [(False, False), (False, True), (True, True)])
def test_a_warm_start_on_the_newer_features_plays_as_before(before, after):
    old, new = fresh_policy(before), fresh_policy(after, feature_version=2)
    new.embed_game.weight.data += 1
    warm_start(new, old)
    cards = {"hand": "R1 R5 G5 B9 Y2 P7", "their_hand": "N1 N2 N3", "rounds": 3, "scoring": "publisher"}
    expected = move_probabilities(NetworkAgent(old), position(**cards, tactics=before))
    assert move_probabilities(NetworkAgent(new), position(**cards, tactics=after)) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("tactics", [False, True])
def test_a_warm_start_refuses_to_go_back_to_older_features(tactics):
    with pytest.raises(SchottenError, match="network differs"):
        warm_start(fresh_policy(tactics), fresh_policy(feature_version=2))


@pytest.mark.parametrize("tactics", [False, True])
@pytest.mark.parametrize("other", [{"stone_width": 16}, {"blocks": 3}, {"custom": SHIPPED_MLP}])
def test_a_warm_start_refuses_another_network(other, tactics):
    with pytest.raises(SchottenError, match="network differs"):
        warm_start(fresh_policy(tactics), fresh_policy(**other))


def test_a_network_refuses_observations_of_the_other_game():
    with pytest.raises(SchottenError, match="only with tactics=False"):
        NetworkAgent(fresh_policy()).act(Game(0, tactics=True).observe(0))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"custom": "no_such_module:Net"}, "there is no module 'no_such_module'"),
        ({"custom": "torch.nn:Lineer"}, "has no class or function 'Lineer'"),
        ({"custom": "torch.nn:Linear"}, "logits [games, 487] and a value [games]"),
        ({"custom": "sample_code:too_narrow"}, "too_narrow(1185, 487, **options): mat1 and mat2"),
        ({"custom": SHIPPED_MLP, "options": {"wdth": 3}}, "wdth"),
        ({"custom": SHIPPED_MLP, "options": {"width": 10**9}}, "width must be from 1 to"),
    ],
)
def test_a_custom_network_that_will_not_do_is_told_why(settings, cause):
    with pytest.raises(SchottenError, match=re.escape(cause)):
        fresh_policy(**settings)


def test_sampling_follows_the_policy():
    policy, game = fresh_policy(), position("R1 G9", clan_deck="")
    policy.logit.weight.data *= 30
    agent, obs = NetworkAgent(policy, sample=True, seed=1), stacked([game] * 4000)
    shares = np.bincount(agent.act_batch(obs), minlength=487) / 4000
    assert shares == pytest.approx(agent.assess(stacked([game]))[0][0], abs=0.025)
    assert shares.max() > 1.5 / 18

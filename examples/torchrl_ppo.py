"""TorchRL's PPO with a `MoveScorer`, on the native vector environment.

python examples/torchrl_ppo.py [--steps 200000]
"""

import argparse
import time

import gymnasium as gym
import numpy as np
import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import GymWrapper
from torchrl.modules import ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import schotten_env
import training

GAMES, ROLLOUT, MINIBATCH, EPOCHS, LEARNING_RATE = 64, 64, 512, 2, 4e-3

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=200_000)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
torch.manual_seed(args.seed)
torch.set_num_threads(1)  # the network is small, and threads that wait for each other crawl on a busy machine

# TorchRL restarts finished games itself.
games = gym.make_vec("schotten_env:SchottenTotten-v0", GAMES, view="features", autoreset_mode="Disabled")
env = GymWrapper(games, categorical_action_encoding=True)
# Given one number, Gymnasium deals game i from that plus i, and so two runs would share most of their deals.
games.reset(seed=np.random.SeedSequence(args.seed).generate_state(GAMES).tolist())


class Critic(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.scorer = training.MoveScorer()

    def forward(self, observation: torch.Tensor) -> torch.Tensor:
        return self.scorer(observation)[1][..., None]


network = training.MoveScorer()  # its logits are masked already
actor = ProbabilisticActor(
    TensorDictModule(network, ["observation", "action_mask"], ["logits", "_"]),
    in_keys=["logits"],
    distribution_class=torch.distributions.Categorical,
    return_log_prob=True,
)
critic = ValueOperator(Critic())
advantage = GAE(gamma=1.0, lmbda=0.8, value_network=critic, shifted=True, deactivate_vmap=True)
loss = ClipPPOLoss(actor, critic, normalize_advantage=True, loss_critic_type="l2")
optimizer = torch.optim.Adam(loss.parameters(), LEARNING_RATE)

steps, state, started = 0, env.reset(), time.perf_counter()
while steps < args.steps:
    optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - steps / args.steps)
    with torch.no_grad():
        rollout = env.rollout(ROLLOUT, actor, break_when_any_done=False, auto_reset=False, tensordict=state)
        state = env.step_mdp(rollout[:, -1])
        rollout = advantage(rollout).exclude("next").flatten()
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(rollout)).split(MINIBATCH):
            parts = loss(rollout[rows])
            optimizer.zero_grad()
            (parts["loss_objective"] + parts["loss_critic"] + parts["loss_entropy"]).backward()
            optimizer.step()
    steps += len(rollout)
seconds = time.perf_counter() - started

agent = schotten_env.FeatureAgent(lambda obs: network(obs["observation"], obs["action_mask"])[0].argmax(1))
[result] = training.evaluate(agent, ["heuristic"], seed=args.seed)
print(f"Trained for {steps:,} steps in {seconds:.0f} s.")
print("Against {opponent}: {score:.1%} (95% interval {ci95[0]:.1%} to {ci95[1]:.1%})".format_map(result))

"""Train a masked policy with TorchRL's PPO on the Gymnasium environment, then play it as player_0 of the AEC one.

python examples/torchrl_ppo.py [--steps 50000]
"""

import argparse

import gymnasium as gym
import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import DTypeCastTransform, GymWrapper, PettingZooWrapper, TransformedEnv
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import schotten_env

ROLLOUT = 512
GAMES = 20

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=50_000)
arguments = parser.parse_args()
torch.manual_seed(0)

game = gym.make("schotten_env:SchottenTotten-v0", opponent="random", illegal_action="raise")
env = TransformedEnv(GymWrapper(game, categorical_action_encoding=True))
env.append_transform(DTypeCastTransform(torch.int8, torch.float32, in_keys=["observation"]))
env.append_transform(DTypeCastTransform(torch.int8, torch.bool, in_keys=["action_mask"]))
env.set_seed(0)

size, actions = game.observation_space["observation"].shape[0], int(game.action_space.n)
network = MLP(size, actions, num_cells=[128])
actor = ProbabilisticActor(
    TensorDictModule(network, ["observation"], ["logits"]),
    in_keys={"logits": "logits", "mask": "action_mask"},
    distribution_class=MaskedCategorical,
    return_log_prob=True,
)
critic = ValueOperator(MLP(size, 1, num_cells=[128]))
advantage = GAE(gamma=1.0, lmbda=0.95, value_network=critic)
loss = ClipPPOLoss(actor, critic)
optimiser = torch.optim.Adam(loss.parameters(), lr=1e-3)

steps = 0
while steps < arguments.steps:
    with torch.no_grad():
        rollout = advantage(env.rollout(ROLLOUT, actor, break_when_any_done=False))
    for _ in range(4):
        parts = loss(rollout)
        optimiser.zero_grad()
        (parts["loss_objective"] + parts["loss_critic"] + parts["loss_entropy"]).backward()
        optimiser.step()
    steps += ROLLOUT


@torch.no_grad()
def play(table: PettingZooWrapper) -> float:
    """The network's reward from one game of its best moves against random ones. Only the mover's action is used."""
    step = table.reset()
    while True:
        step = table.rand_action(step)
        logits = network(step["player_0", "observation", "observation"].float())
        step["player_0", "action"] = logits.masked_fill(~step["player_0", "action_mask"], -torch.inf).argmax(-1)
        step = table.step(step)["next"]
        if step["done"]:
            return step["player_0", "reward"].item()


table = PettingZooWrapper(schotten_env.env(), use_mask=True, categorical_actions=True, seed=1000)
reward = sum(play(table) for _ in range(GAMES)) / GAMES
print(f"Score against random after {steps} steps: {(reward + 1) / 2:.0%}")

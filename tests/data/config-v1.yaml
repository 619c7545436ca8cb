version: 1
seed: 5
total_steps: 256
device: cpu
rules: {tactics: true, rounds: 2}
network: {stone_width: 8, move_width: 16}
ppo: {games: 4, rollout_steps: 32, minibatch: 32, optimizer: adam}
opponents: {share: 0.5, agents: [heuristic]}
evaluation: {games: 2, opponent: random}
checkpoints: {keep: 0}

# The run that made champion-v3, from random weights and on a GPU. checkpoints/README.md has its time.
total_steps: 560_000_000
backend: device
device: cuda
precision: bfloat16
mix:
  - {weight: 15}
  - {weight: 2, expert: true}
  - {weight: 1.5, rounds: 3}
  - {weight: 0.75, rounds: 3, scoring: publisher}
  - {weight: 0.25, rounds: 5, expert: true}
  - {weight: 0.5, rounds: 2, expert: true, scoring: publisher}
network:
  feature_version: 2
  stone_width: 128
  move_width: 64
  blocks: 3
ppo:
  games: 32768
  rollout_steps: 20
  minibatch: 8192
  sample_share: 0.6
  learning_rate: 3e-3
  weight_decay: 0.04
  entropy_coef: 0.025
  final_entropy_coef: 0.003
  gae_lambda: 0.5
  value_lambda: 0.85
  value_coef: 2.5
  belief_coef: 0.3
evaluation:
  every: 250_000_000
  games: 1000
  opponent: champion-v2
checkpoints:
  every: 250_000_000

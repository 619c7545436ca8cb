# The run that made the tactic game's champion-v3, on a GPU. It goes on from the base game's.
total_steps: 110_000_000
backend: device
device: cuda
precision: bfloat16
init_from: champion-base-v3
rules:
  tactics: true
mix:
  - {weight: 10}
  - {weight: 6, expert: true}
  - {weight: 1.5, rounds: 3}
  - {weight: 1, rounds: 3, scoring: publisher}
  - {weight: 0.5, rounds: 5, expert: true}
  - {weight: 1, rounds: 2, expert: true, scoring: publisher}
network:
  feature_version: 2
ppo:
  games: 32768
  rollout_steps: 20
  minibatch: 8192
  sample_share: 0.6
  learning_rate: 2e-3
  weight_decay: 0.04
  entropy_coef: 0.015
  final_entropy_coef: 0.003
  gae_lambda: 0.65
  value_lambda: 0.9
  value_coef: 2.5
  belief_coef: 0.3
evaluation:
  every: 250_000_000
  games: 200
  opponent: champion-v2
checkpoints:
  every: 250_000_000

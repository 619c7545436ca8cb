# The run that made champion-v2. It goes on from champion-v1, on a mix of rules.
total_steps: 115_000_000
init_from: champion-base-v1
mix:
  - {weight: 14}
  - {weight: 2, expert: true}
  - {weight: 2, rounds: 3}
  - {weight: 1, rounds: 3, scoring: publisher}
  - {weight: 0.5, rounds: 5, expert: true}
  - {weight: 0.5, rounds: 2, expert: true, scoring: publisher}
network:
  feature_version: 2
ppo:
  games: 640
  rollout_steps: 80
  minibatch: 2048
  learning_rate: 3e-3
  weight_decay: 0.04
  entropy_coef: 0.025
  final_entropy_coef: 0.003
  gae_lambda: 0.5
  value_lambda: 0.8
  value_coef: 2.5
  belief_coef: 0.3
evaluation:
  every: 5_000_000
  games: 4000
  opponent: champion-v1
checkpoints:
  every: 2_500_000

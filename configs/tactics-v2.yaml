# The run that made the tactic game's champion-v2, once resumed with `--set total_steps=120e6`.
# It goes on from that game's champion-v1, on a mix of rules.
total_steps: 75_000_000
init_from: champion-v1
rules:
  tactics: true
mix:
  - {weight: 9}
  - {weight: 6, expert: true}
  - {weight: 2, rounds: 3}
  - {weight: 1, rounds: 3, scoring: publisher}
  - {weight: 1, rounds: 5, expert: true}
  - {weight: 1, rounds: 2, expert: true, scoring: publisher}
network:
  feature_version: 2
ppo:
  games: 384
  rollout_steps: 128
  minibatch: 1536
  learning_rate: 3e-3
  weight_decay: 0.04
  entropy_coef: 0.03
  final_entropy_coef: 0.003
  gae_lambda: 0.65
  value_lambda: 0.85
  value_coef: 2.5
  belief_coef: 0.3
evaluation:
  every: 5_000_000
  games: 2000
  opponent: champion-v1
checkpoints:
  every: 2_500_000

# The run that made the tactic game's champion-v1, starting from the base game's.
total_steps: 12_000_000
precision: auto
init_from: champion-base-v1
rules:
  tactics: true
network:
  stone_width: 96
  move_width: 48
  blocks: 2
ppo:
  games: 256
  rollout_steps: 96
  minibatch: 1024
  learning_rate: 3e-3
  weight_decay: 0.04
  entropy_coef: 0.04
  final_entropy_coef: 0.004
  gae_lambda: 0.7
  value_lambda: 0.8
evaluation:
  every: 2_000_000
  games: 1000
checkpoints:
  every: 2_000_000

# The run that made champion-v1. checkpoints/README.md has its time.
total_steps: 32_000_000
precision: auto
network:
  stone_width: 96
  move_width: 48
  blocks: 2
ppo:
  games: 384
  rollout_steps: 64
  minibatch: 1024
  learning_rate: 4e-3
  weight_decay: 0.04
  final_entropy_coef: 0.004
  gae_lambda: 0.55
  value_lambda: 0.7
evaluation:
  every: 2_000_000
  games: 1000
checkpoints:
  every: 2_000_000

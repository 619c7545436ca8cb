# A few seconds in one process, to see that everything works.
total_steps: 24_576
ppo:
  games: 64
  rollout_steps: 48
  minibatch: 128
evaluation:
  every: 12_288
  games: 100
checkpoints:
  every: 12_288

# A strong base-game agent in under three minutes on two CPU cores.
total_steps: 1_800_000
max_seconds: 160
workers: 2
ppo:
  minibatch: 384
evaluation:
  every: 150_000
  games: 300

# A strong base-game agent in about a minute on two CPU cores. So short a run gains nothing from the default widths.
total_steps: 1_500_000
workers: 2
network:
  stone_width: 32
  move_width: 16
ppo:
  games: 96
  minibatch: 256
evaluation:
  every: 250_000
  games: 300

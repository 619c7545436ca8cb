# A strong base-game agent in under three minutes on two CPU cores.
total_steps: 4_000_000
max_seconds: 150
workers: 2
ppo:
  minibatch: 384

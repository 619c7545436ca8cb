# Approaches an equilibrium of a small game, in about three minutes on two CPU cores. Choose the game with --start.
# docs/method.md says why these settings differ from those of `quick`.
total_steps: 9_000_000
workers: 2
start: small
network:
  stone_width: 32
  move_width: 32
ppo:
  games: 1024
  rollout_steps: 12
  final_learning_rate: 6e-3
  average: 0.15
  entropy_coef: 0.02
  final_entropy_coef: 0.02
  scale_advantages: false
  gae_lambda: 1
  value_lambda: 1
  belief_coef: 0
  magnet: {coef: 0.05, reference: lagged, every: 1_000_000, reverse: true}
evaluation:
  every: 500_000

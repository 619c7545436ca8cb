version: 1
seed: 0
total_steps: 256
max_seconds: null
workers: 1
backend: batch
device: cpu
precision: float32
wrappers: []
init_from: null
rules:
  tactics: false
  expert: false
  rounds: 1
  scoring: stones
  first_player: 0
network:
  custom: null
  options: {}
  stone_width: 8
  move_width: 16
  blocks: 1
ppo:
  games: 8
  rollout_steps: 16
  epochs: 1
  minibatch: 32
  sample_share: 0.5
  optimizer: soap
  learning_rate: 0.008
  final_learning_rate: 2e-05
  weight_decay: 0.0
  entropy_coef: 0.03
  final_entropy_coef: 0.005
  gamma: 1.0
  gae_lambda: 0.6
  value_lambda: 0.75
  clip: 0.2
  value_coef: 1.0
  belief_coef: 0.5
  max_grad_norm: 1.0
opponents:
  share: 0.0
  agents: []
  past: 0
  past_every: 1000000
evaluation:
  every: 500000
  games: 2
  opponent: random
checkpoints:
  every: 1000000
  keep: 0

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
start: null
rules:
  tactics: false
  expert: false
  rounds: 1
  scoring: stones
  first_player: 0
mix:
- weight: 1.0
  expert: null
  rounds: null
  scoring: null
- weight: 1.0
  expert: true
  rounds: 2
  scoring: null
network:
  architecture: pair
  feature_version: 1
  custom: training.networks.mlp:MLP
  options:
    width: 1
    layers: 1
  view: cards
  stone_width: 64
  move_width: 32
  blocks: 1
ppo:
  games: 8
  rollout_steps: 16
  epochs: 1
  minibatch: 32
  sample_share: 0.5
  optimizer: adam
  learning_rate: 0.008
  final_learning_rate: 2e-05
  weight_decay: 0.0
  average: 0.0
  entropy_coef: 0.03
  final_entropy_coef: 0.005
  scale_advantages: true
  gamma: 1.0
  gae_lambda: 0.6
  value_lambda: 0.75
  clip: 0.2
  value_coef: 1.0
  belief_coef: 0.5
  max_grad_norm: 1.0
  loss: null
  magnet:
    coef: 0.05
    decay: 0.0
    reference: lagged
    reverse: false
    every: 100000
opponents:
  share: 0.5
  agents:
  - noisy:0.3:heuristic-v1
  - random
  past: 1
  past_every: 1000000
evaluation:
  every: 500000
  games: 2
  opponent: random
  nash_conv: true
checkpoints:
  every: 1000000
  keep: 20

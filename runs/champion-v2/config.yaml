version: 1
seed: 0
total_steps: 115000000
max_seconds: null
workers: 1
backend: batch
device: auto
precision: float32
wrappers: []
init_from: champion-v1
rules:
  tactics: false
  expert: false
  rounds: 1
  scoring: stones
  first_player: 0
mix:
- weight: 14.0
  expert: null
  rounds: null
  scoring: null
- weight: 2.0
  expert: true
  rounds: null
  scoring: null
- weight: 2.0
  expert: null
  rounds: 3
  scoring: null
- weight: 1.0
  expert: null
  rounds: 3
  scoring: publisher
- weight: 0.5
  expert: true
  rounds: 5
  scoring: null
- weight: 0.5
  expert: true
  rounds: 2
  scoring: publisher
network:
  architecture: pair
  feature_version: 2
  custom: null
  options: {}
  view: cards
  stone_width: 96
  move_width: 48
  blocks: 2
ppo:
  games: 640
  rollout_steps: 80
  epochs: 1
  minibatch: 2048
  sample_share: 0.5
  optimizer: soap
  learning_rate: 0.003
  final_learning_rate: 2e-05
  weight_decay: 0.04
  entropy_coef: 0.025
  final_entropy_coef: 0.003
  gamma: 1.0
  gae_lambda: 0.5
  value_lambda: 0.8
  clip: 0.2
  value_coef: 2.5
  belief_coef: 0.3
  max_grad_norm: 1.0
opponents:
  share: 0.0
  agents: []
  past: 0
  past_every: 1000000
evaluation:
  every: 5000000
  games: 4000
  opponent: champion-v1
checkpoints:
  every: 2500000
  keep: 20

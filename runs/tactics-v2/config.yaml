version: 1
seed: 0
total_steps: 120000000
max_seconds: null
workers: 1
backend: batch
device: auto
precision: float32
wrappers: []
init_from: champion-tactics-v1
rules:
  tactics: true
  expert: false
  rounds: 1
  scoring: stones
  first_player: 0
mix:
- weight: 9.0
  expert: null
  rounds: null
  scoring: null
- weight: 6.0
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
- weight: 1.0
  expert: true
  rounds: 5
  scoring: null
- weight: 1.0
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
  games: 384
  rollout_steps: 128
  epochs: 1
  minibatch: 1536
  sample_share: 0.5
  optimizer: soap
  learning_rate: 0.003
  final_learning_rate: 2e-05
  weight_decay: 0.04
  entropy_coef: 0.03
  final_entropy_coef: 0.003
  gamma: 1.0
  gae_lambda: 0.65
  value_lambda: 0.85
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
  games: 2000
  opponent: champion-tactics-v1
checkpoints:
  every: 2500000
  keep: 20

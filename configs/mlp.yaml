# The example of a custom network: a plain MLP on the raw observation. It learns far more slowly than the default.
total_steps: 2_000_000
precision: auto
network:
  custom: training.networks.mlp:MLP
  options: {width: 256, layers: 2}
ppo:
  optimizer: adam
  learning_rate: 1e-3
evaluation:
  opponent: random

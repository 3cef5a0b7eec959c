# @package _global_
# A constant rate, chosen by the margin that it reaches on the training set in 50 epochs.
tune:
  optimizer:
    lr: [0.03, 0.1, 0.2, 0.3]
tuning:
  shared: {task: {monitor: layer_margin}, trainer: {max_steps: 50}}

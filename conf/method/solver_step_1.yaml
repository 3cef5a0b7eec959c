# @package _global_
defaults: [solver_step_10, _self_]
optimizer:
  lr: 1.0

# @package _global_
defaults: [solver_step_10, _self_]
optimizer:
  lr: 100.0

# @package _global_
task:
  loss_based: true
optimizer:
  lr: 0.1 # the first α

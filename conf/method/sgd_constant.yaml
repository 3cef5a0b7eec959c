# @package _global_
optimizer:
  lr: 0.01

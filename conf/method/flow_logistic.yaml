# @package _global_
defaults:
  - override /optimizer: flow
  - override /loss: logistic
trainer:
  max_steps: 10

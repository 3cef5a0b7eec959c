# @package _global_
defaults:
  - override /optimizer: flow
trainer:
  max_steps: 25

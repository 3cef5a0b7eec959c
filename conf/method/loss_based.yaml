# @package _global_
defaults:
  - override /optimizer: loss_based

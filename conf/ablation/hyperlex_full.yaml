# @package _global_
defaults:
  - /method/best_role_bregman@_global_
  - /recipe/graded
  - _self_
  - override /data: hyperlex_random
# A run this short needs the usual rate, and whole batches to its end.
optimizer: {lr: 0.002}
datamodule: {late_share: 1.0}

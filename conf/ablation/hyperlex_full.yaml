# @package _global_
defaults:
  - /method/best_role_bregman@_global_
  - /recipe/graded
  - _self_
  - override /data: hyperlex_random

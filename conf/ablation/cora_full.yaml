# @package _global_
defaults:
  - /method/best_role_bregman@_global_
  - /recipe/graph
  - _self_
  - override /data: cora_ml

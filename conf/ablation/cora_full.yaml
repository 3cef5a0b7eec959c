# @package _global_
defaults:
  - /method/best_role_bregman@_global_
  - /recipe/graph
  - _self_
  - override /data: cora_ml
  - override /encoder: name_and_text # unused here, but `encoder.*` then suits the whole grid

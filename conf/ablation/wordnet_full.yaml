# @package _global_
defaults:
  - /method/best_role_bregman@_global_
  - /recipe/hierarchy
  - _self_
  - override /data: wordnet_unseen

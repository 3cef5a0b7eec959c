# @package _global_
defaults:
  - /recipe/best
  - override /head: target_only

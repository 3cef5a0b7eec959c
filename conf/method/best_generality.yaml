# @package _global_
defaults:
  - /recipe/best
  - override /head: generality

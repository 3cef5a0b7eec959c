# @package _global_
defaults:
  - override /optimizer: constant

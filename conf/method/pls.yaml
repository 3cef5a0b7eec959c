# @package _global_
# Partial least squares of paired rows.
defaults:
  - override /task: crossmodal
  - override /head: pls
datamodule:
  pad: false
tune:
  head:
    width: [8, 32]
    power: [0.0, 0.25, 0.5, 1.0]

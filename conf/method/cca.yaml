# @package _global_
# Ridge CCA of paired rows.
defaults:
  - override /task: crossmodal
  - override /head: cca
datamodule:
  pad: false
tune:
  head:
    width: [8, 32]
    ridge: [0.01, 1.0]
    power: [1.0, 4.0]

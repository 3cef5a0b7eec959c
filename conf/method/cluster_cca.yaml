# @package _global_
# Ridge CCA of all pairs that share a label, so it sees the labels that the joint metric sees.
defaults:
  - override /task: crossmodal
  - override /head: cca
datamodule:
  pad: false
task:
  by_label: true
tune:
  head:
    width: [8, 32]
    ridge: [0.01, 1.0]

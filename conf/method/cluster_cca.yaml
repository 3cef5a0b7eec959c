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
  head: # Its rank is below the number of classes, so the width needs no tuning.
    ridge: [0.01, 1.0]
    power: [0.0, 1.0, 2.0, 4.0]

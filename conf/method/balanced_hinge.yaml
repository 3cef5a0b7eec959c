# @package _global_
# The joint metric, trained with a hinge on each pair and both classes weighted equally.
defaults:
  - override /task: crossmodal
  - override /head: joint_metric
  - override /loss: pair_hinge
datamodule:
  pad: false
loss:
  balanced: true

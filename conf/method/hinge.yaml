# @package _global_
# The joint metric, trained with a hinge on each pair.
defaults:
  - override /task: crossmodal
  - override /head: joint_metric
  - override /loss: pair_hinge
datamodule:
  pad: false

# @package _global_
# The joint metric, trained for AUC.
defaults:
  - override /task: crossmodal
  - override /head: joint_metric
datamodule:
  pad: false

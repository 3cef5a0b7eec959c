# @package _global_
# The joint metric, trained for AUC.
defaults:
  - override /task: crossmodal
  - override /head: joint_metric
datamodule:
  pad: false
tune:
  optimizer:
    lr: [3.0, 10.0, 30.0, 100.0]
    mu: [0.00003, 0.001]
tuning:
  trial_share: 0.01

# @package _global_
# The joint metric, trained with a hinge on each pair and both classes weighted equally.
defaults:
  - override /task: crossmodal
  - override /head: joint_metric
  - override /loss: threshold_hinge
datamodule:
  pad: false
loss:
  balanced: true
tune:
  optimizer:
    lr: [3.0, 10.0, 30.0, 100.0]
    mu: [0.00003, 0.001]
tuning:
  trial_share: 0.01

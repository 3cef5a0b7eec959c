# @package _global_
# The joint metric, trained for partial AUC over FPR [0, task.max_fpr].
defaults:
  - override /task: crossmodal
  - override /head: joint_metric
datamodule:
  pad: false
loss:
  fpr_range: [0.0, "${task.max_fpr}"]
tune:
  optimizer:
    lr: [3.0, 30.0]
    mu: [0.00003, 0.001]

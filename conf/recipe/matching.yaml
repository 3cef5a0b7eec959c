# @package _global_
# The head behind `pairlab match`: the joint metric, trained for partial AUC. One recipe serves
# every pair of tables.
defaults:
  - override /task: crossmodal
  - override /head: joint_metric
task:
  max_fpr: 0.1
  monitor: pauc
  patience: 2
loss:
  fpr_range: [0.0, "${task.max_fpr}"]
datamodule:
  pad: false
trainer:
  max_steps: 200

# @package _global_
# The joint metric, trained for partial AUC over FPR [0, task.max_fpr] or a wider range.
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
  loss:
    # Where the modalities say little about each other, a narrow range flattens all scores.
    fpr_range: [[0.0, "${task.max_fpr}"], [0.0, 0.5]]
tuning:
  trial_share: 0.01

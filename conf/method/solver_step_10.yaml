# @package _global_
# The method `auc` with its objective traced: no tuning, no early stop, and the last weights.
defaults:
  - override /task: crossmodal
  - override /head: joint_metric
task:
  _target_: pairlab.tasks.crossmodal.solver.SolverTask
  monitor: null
  patience: null
optimizer:
  lr: 10.0
trainer:
  max_steps: 200

# @package _global_
# How every head trains in the role-aware paper's tables, on every data set.
trainer:
  max_steps: 20000 # a limit only: the patience ends a run
datamodule:
  round_steps: 50
task:
  monitor: mrr
  patience: 4
  plateau: true
  val_queries: 1000
  val_candidates: 1000
tune:
  datamodule:
    scale: [unit, standard]
  optimizer:
    lr: [0.0003, 0.002, 0.01]
  head:
    equal_start: [false, true]
tuning:
  trial_share: 0.005
  finalists: 2
  optional: [head.equal_start]

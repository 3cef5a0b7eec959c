# @package _global_
defaults:
  - override /loss: exponential
  - override /optimizer: loss_based

task:
  _target_: pairlab.tasks.margin.MarginTask
  steps_per_batch: 100
  attacked: 200
  trial_steps: 1000

datamodule:
  _target_: pairlab.tasks.margin.batches.BinaryData
  train_size: 100
  test_size: 1000
  round_steps: 10

trainer:
  max_steps: 25 # times steps_per_batch

report:
  metrics: [margin, smoothed_margin, log_loss, svm_ratio, kkt_residual, robustness, test_acc]
  tables:
    - _target_: pairlab.papers.margin.tables.unfitted
  figures:
    metrics: {metrics: [margin, test_acc]}

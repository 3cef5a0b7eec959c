# @package _global_
datamodule:
  batch_size: 128
  imbalance: 1
task:
  monitor: auc
trainer:
  max_steps: 400

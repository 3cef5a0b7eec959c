# @package _global_
# The training recipe that ranks best, for any directed head. docs/results.md describes it.
defaults:
  - override /loss: softmax
datamodule:
  scale: standard
  batch_size: 256
  in_batch: true
  negatives: 256
  hard: true
optimizer:
  lr: 0.002
  weight_decay: 0.01
task:
  alpha: 0.3
  direction_margin: null
  decay: true
  monitor: mrr
  patience: null # the gain comes late, as the learning rate falls
  val_candidates: 2000

# @package _global_
# The training recipe that ranks best, for any directed head.
defaults:
  - override /loss: softmax
datamodule:
  scale: standard
  batch_size: 256
  in_batch: true
  negatives: 256
task:
  monitor: mrr

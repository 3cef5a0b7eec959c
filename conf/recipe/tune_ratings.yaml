# @package _global_
# HyperLex as in graded.yaml, in batches that an encoder can afford.
data:
  _target_: pairlab.data.readers.hyperlex_wordnet.read
  pairs: true
trainer: {max_steps: 500}
datamodule:
  {batch_size: 96, negatives: 0, hard: false, graded: 384, pretrain_steps: 430, round_steps: 500}
optimizer: {lr: 0.001}
task: {monitor: spearman, dropout: 0.1, ranking: 0.02, alpha: 0.2, distinct: true}

# @package _global_
# HyperLex's own words and ratings, in batches that an encoder can afford on a CPU.
trainer: {max_steps: 120}
datamodule: {batch_size: 32, negatives: 0, hard: false, graded: 128, round_steps: 120}
optimizer: {lr: 0.001}
task: {monitor: spearman, dropout: 0.1, ranking: 0.02, alpha: 0.2}
tuning:
  shared: {trainer: {max_steps: 60}} # candidates get a short run

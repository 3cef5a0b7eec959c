# @package _global_
# The budget and features of the best recipe on a large hierarchy.
defaults:
  - override /encoder: name_and_text
trainer: {max_steps: 1000}
datamodule: {batch_size: 512, negatives: 1024, round_steps: 500}
task: {val_candidates: 20000}

# @package _global_
# The budget and features of the best recipe on a large hierarchy.
defaults:
  - override /encoder: name_and_text
trainer: {max_steps: 500}
datamodule: {round_steps: 250}
task: {val_candidates: 10000}
tuning:
  shared: {trainer: {max_steps: 100}} # candidates get a short run

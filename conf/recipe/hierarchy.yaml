# @package _global_
# The features and validation of the best recipe on a large hierarchy.
defaults:
  - override /encoder: name_and_text
task: {val_candidates: 10000}
tuning:
  shared: {trainer: {max_steps: 100}} # candidates get a short run

# @package _global_
# The strongest baseline without neural training: a few weights, chosen on validation data.
defaults:
  - override /head: signals
pipeline:
  _target_: pairlab.experiments.methods.run
  method: signals

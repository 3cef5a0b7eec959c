# @package _global_
# The head that `fit` trains, placing terms without the judge.
pipeline:
  _target_: pairlab.experiments.methods.run
  method: head

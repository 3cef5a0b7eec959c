# @package _global_
# What `place` and `match` do by default. Its heads are trained as `fit` trains them.
pipeline:
  _target_: pairlab.experiments.methods.run
  method: judge

# @package _global_
# `method=signals` as a row in a grid of heads. The head that it names is never built.
head:
  _target_: pairlab.heads.Cosine
pipeline:
  _target_: pairlab.experiments.methods.run
  method: signals

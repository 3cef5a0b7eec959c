# @package _global_
# The encoder alone: a term goes under the term that is most like it.
pipeline:
  _target_: pairlab.experiments.methods.run
  method: cosine

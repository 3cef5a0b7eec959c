# @package _global_
data:
  _target_: pairlab.data.readers.wordnet.read
  split: edges
trainer:
  max_steps: 1000
datamodule:
  round_steps: 200

# @package _global_
data:
  _target_: pairlab.data.readers.wordnet.read
  split: unseen
trainer:
  max_steps: 1000
datamodule:
  round_steps: 200

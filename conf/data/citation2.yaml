# @package _global_
data:
  _target_: pairlab.data.readers.citation2.read
trainer:
  max_steps: 20000
datamodule:
  batch_size: 512
  round_steps: 1000

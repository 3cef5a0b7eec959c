# @package _global_
data:
  _target_: pairlab.data.readers.snli.read
trainer:
  max_steps: 600
datamodule:
  round_steps: 150

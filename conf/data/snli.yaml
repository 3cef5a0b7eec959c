# @package _global_
data:
  _target_: pairlab.data.readers.snli.read
trainer:
  max_steps: 1000
datamodule:
  round_steps: 200

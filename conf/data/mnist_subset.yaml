# @package _global_
# As much of the experiment on MNIST as two CPU cores can do in an hour.
data:
  _target_: pairlab.data.readers.mnist.read
  train_size: 1000
datamodule:
  test_size: 2000
trainer:
  max_steps: 400

# @package _global_
# As much of the experiment on MNIST as two CPU cores can do in about an hour.
data:
  _target_: pairlab.data.readers.mnist.read
  train_size: 500
datamodule:
  test_size: 1000
task:
  attacked: 100
trainer:
  max_steps: 300

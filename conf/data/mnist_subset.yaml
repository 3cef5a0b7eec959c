# @package _global_
# A small share of the experiment on MNIST, for two CPU cores.
data:
  _target_: pairlab.data.readers.mnist.read
  train_size: 300
datamodule:
  test_size: 500
task:
  attacked: 100
trainer:
  max_steps: 1000

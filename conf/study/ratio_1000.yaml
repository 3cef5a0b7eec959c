# @package _global_
datamodule:
  batch_size: 128
  imbalance: 1000

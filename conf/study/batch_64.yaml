# @package _global_
datamodule:
  batch_size: 64

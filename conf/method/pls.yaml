# @package _global_
# Partial least squares of paired rows.
defaults:
  - override /task: crossmodal
  - override /head: pls
datamodule:
  pad: false

# @package _global_
# Ridge CCA of paired rows.
defaults:
  - override /task: crossmodal
  - override /head: cca
datamodule:
  pad: false

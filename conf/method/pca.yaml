# @package _global_
# The cosine after a shared PCA, which is about where the joint metric starts. It sees no pairs.
defaults:
  - override /task: crossmodal
  - override /head: cosine
tune:
  datamodule:
    whiten: [0.0, 0.25, 0.5, 0.75, 1.0]

# @package _global_
# The cosine of centred features, for modalities that share a space.
defaults:
  - override /task: crossmodal
  - override /head: cosine
datamodule:
  components: null

# @package _global_
# The paper's hinge, over the same negatives.
defaults:
  - /recipe/best
  - /recipe/hierarchy
  - _self_
  - override /data: wordnet_unseen
  - override /loss: ranking
head: {width: 256, expand: 1024}
loss: {margin: 5.0}

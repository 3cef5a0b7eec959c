# @package _global_
# The paper's hinge, over the same negatives.
defaults:
  - /recipe/best
  - /recipe/hierarchy
  - _self_
  - override /data: go_unseen
  - override /loss: ranking
data: {definitions: true}
head: {width: 256, expand: 1024}
loss: {margin: 5.0}

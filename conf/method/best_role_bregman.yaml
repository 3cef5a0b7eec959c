# @package _global_
# A head's two temperatures give its scores, at the start, the same spread as every other head's.
defaults:
  - /recipe/best
  - override /head: role_bregman
head: {width: 256, expand: 1024}
loss: {temperature: 5.0}
tune: {loss: {temperature: [2.0, 5.0]}}

# @package _global_
defaults:
  - /recipe/best
  - override /head: role_euclidean
head: {width: 256, expand: 1024}
loss: {temperature: 50.0}
tune: {loss: {temperature: [20.0, 50.0]}}

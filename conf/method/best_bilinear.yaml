# @package _global_
defaults:
  - /recipe/best
  - override /head: bilinear
head: {width: 256, expand: 1024}
loss: {temperature: 25.0}
tune: {loss: {temperature: [10.0, 25.0]}}

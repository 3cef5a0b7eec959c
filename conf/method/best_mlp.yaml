# @package _global_
defaults:
  - /recipe/best
  - override /head: mlp
head: {width: 256, expand: 1024}
loss: {temperature: 0.9}
tune: {loss: {temperature: [0.35, 0.9]}}

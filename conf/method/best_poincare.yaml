# @package _global_
defaults:
  - /recipe/best
  - override /head: poincare
head: {width: 256, expand: 1024}
loss: {temperature: 0.15}
tune: {loss: {temperature: [0.06, 0.15]}}

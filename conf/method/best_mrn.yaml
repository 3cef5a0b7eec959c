# @package _global_
defaults:
  - /recipe/best
  - override /head: mrn
head: {width: 256, expand: 1024}
loss: {temperature: 1.4}
tune: {loss: {temperature: [0.55, 1.4]}}

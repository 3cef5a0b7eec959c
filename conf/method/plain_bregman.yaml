# @package _global_
# The convex network on the encoder's own vectors, with no roles.
defaults:
  - /recipe/best
  - override /head: bregman
loss: {temperature: 10.0}
tune: {loss: {temperature: [4.0, 10.0]}}

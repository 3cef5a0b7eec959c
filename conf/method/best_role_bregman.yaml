# @package _global_
defaults:
  - /recipe/best
  - override /head: role_bregman
head:
  width: 384

# @package _global_
defaults: [go_unseen, _self_]
data:
  definitions: true

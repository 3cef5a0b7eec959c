# @package _global_
defaults: [go_full, _self_]
head: {expand: 0}

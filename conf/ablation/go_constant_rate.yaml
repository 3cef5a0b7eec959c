# @package _global_
defaults: [go_full, _self_]
task: {decay: false}

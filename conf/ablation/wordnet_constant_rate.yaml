# @package _global_
defaults: [wordnet_full, _self_]
task: {decay: false}

# @package _global_
defaults: [hyperlex_full, _self_]
data: {pairs: false}

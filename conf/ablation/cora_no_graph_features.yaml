# @package _global_
defaults: [cora_full, _self_]
data: {hops: 0}

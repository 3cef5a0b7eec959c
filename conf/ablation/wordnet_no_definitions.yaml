# @package _global_
defaults: [wordnet_full, _self_]
data: {definitions: false}

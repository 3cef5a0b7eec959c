# @package _global_
defaults: [wordnet_full, _self_]
head: {expand: 0}

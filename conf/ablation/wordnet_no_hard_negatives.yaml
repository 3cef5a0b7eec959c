# @package _global_
defaults: [wordnet_full, _self_]
datamodule: {hard: false}

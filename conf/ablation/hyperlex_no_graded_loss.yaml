# @package _global_
defaults: [hyperlex_full, _self_]
datamodule: {graded: 0}

# @package _global_
defaults: [/grid/directed_heads, _self_]
name: hyperlex
hydra:
  sweeper:
    params:
      data: hyperlex_random,hyperlex_lexical
report:
  title: HyperLex

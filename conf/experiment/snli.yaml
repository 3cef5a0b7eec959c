# @package _global_
defaults: [/grid/directed_heads, _self_]
name: snli
hydra:
  sweeper:
    params:
      data: snli
report:
  title: SNLI

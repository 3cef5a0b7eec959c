# @package _global_
defaults: [/grid/directed_heads, _self_]
name: snli
hydra:
  sweeper:
    params:
      seed: range(3)
      data: snli
report:
  title: SNLI

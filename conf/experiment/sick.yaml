# @package _global_
defaults: [/grid/directed_heads, _self_]
name: sick
hydra:
  sweeper:
    params:
      data: sick
report:
  title: SICK

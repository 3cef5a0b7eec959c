# @package _global_
defaults: [/grid/directed_heads, _self_]
name: citation_small
hydra:
  sweeper:
    params:
      data: cora_ml,citeseer
report:
  title: Cora-ML and CiteSeer

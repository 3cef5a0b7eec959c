# @package _global_
defaults: [/grid/directed_heads, _self_]
name: citation_small
hydra:
  sweeper:
    params:
      data: cora_ml,citeseer
report:
  title: Cora-ML and CiteSeer
  metrics: [r_acc, d_acc, mrr, hits_at_1, hits_at_3, hits_at_10, neg_rate]

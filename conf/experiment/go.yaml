# @package _global_
defaults: [/grid/directed_heads, _self_]
name: go
hydra:
  sweeper:
    params:
      seed: range(5)
      data: go_unseen
report:
  title: Gene Ontology
  metrics: [r_acc, d_acc, mrr, hits_at_10, neg_rate, implied]
  figures:
    curvature:
      _target_: pairlab.papers.divergence.figures.curvature

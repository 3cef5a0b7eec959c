# @package _global_
defaults: [/grid/directed_heads, _self_]
name: wordnet
hydra:
  sweeper:
    params:
      seed: range(5)
      data: wordnet_unseen
report:
  title: WordNet nouns
  metrics: [r_acc, d_acc, mrr, hits_at_10, neg_rate, implied]
  figures:
    curvature:
      _target_: pairlab.papers.divergence.figures.curvature

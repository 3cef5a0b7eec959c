# @package _global_
defaults: [/grid/directed_heads, _self_]
name: wordnet
hydra:
  sweeper:
    params:
      data: wordnet_unseen
      # To save time, `order` and `poincare` run on the small sets only.
      head: euclidean,cosine,mahalanobis,mlp,bilinear,bregman,shared_bregman,role_bregman,generality,target_only,signals
report:
  title: WordNet nouns
  figures:
    curvature:
      _target_: pairlab.papers.divergence.figures.curvature

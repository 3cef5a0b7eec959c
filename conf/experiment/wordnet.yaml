# @package _global_
defaults: [/grid/directed_heads, _self_]
name: wordnet
hydra:
  sweeper:
    params:
      data: wordnet_unseen
report:
  title: WordNet nouns
  figures:
    curvature:
      _target_: pairlab.papers.divergence.figures.curvature

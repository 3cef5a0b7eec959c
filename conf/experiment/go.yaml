# @package _global_
defaults: [/grid/directed_heads, _self_]
name: go
hydra:
  sweeper:
    params:
      data: go_unseen
report:
  title: Gene Ontology
  figures:
    curvature:
      _target_: pairlab.papers.divergence.figures.curvature

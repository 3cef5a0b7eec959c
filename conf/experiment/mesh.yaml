# @package _global_
defaults: [/grid/placing_methods, _self_]
name: mesh
hydra:
  sweeper:
    params:
      data: mesh
pipeline:
  ablated_seeds: 2 # each takes seven more judges
smoke: [seed=0, method=placing_cosine, encoder=hashing, encoder.dim=32]
report:
  title: Placing new terms in Medical Subject Headings

# @package _global_
defaults: [/grid/placing_methods, _self_]
name: mesh
hydra:
  sweeper:
    params:
      seed: range(5)
      data: mesh
      method: judge,placing_head,signals,placing_cosine # last, so that the first two share a head
pipeline:
  steps: null # as `fit` chooses, by the size of the data
  ablated_seeds: 2 # each takes seven more judges
smoke: [seed=0, method=placing_cosine, encoder=hashing, encoder.dim=32]
report:
  title: Placing new terms in Medical Subject Headings

# @package _global_
defaults: [/grid/directed_heads, _self_]
name: wordnet
hydra:
  sweeper:
    params:
      seed: range(3)
      # To save time, `order` and `poincare` run on the small sets only.
      head: euclidean,cosine,mahalanobis,mlp,bilinear,bregman,shared_bregman,role_bregman,generality,target_only,signals
      data: wordnet_unseen
trainer: {max_steps: 600}
datamodule: {round_steps: 50} # steps between validations
task: {patience: 3} # validations without a gain that end a run
report:
  title: WordNet nouns
  figures:
    curvature:
      _target_: pairlab.papers.divergence.figures.curvature

# @package _global_
defaults: [/grid/synthetic_clusters, _self_]
name: synthetic_spread
hydra:
  sweeper:
    params:
      seed: range(10)
      data.uncertain: 0.2,0.8
      data.spread: 0.01,0.03,0.1,0.3,1.0
      head: structured,siamese
trainer: {max_steps: 500}
datamodule: {round_steps: 125} # steps between validations
smoke: [seed=0, data.uncertain=0.2, data.spread=0.1, head=siamese, trainer.max_steps=4, data.test=100, data.val=100, tune=null]
report:
  title: Five generated clusters, by the uncertain region's spread
  figures:
    spread:
      _target_: pairlab.papers.similarity.figures.spread

# @package _global_
defaults: [/grid/synthetic_clusters, _self_]
name: synthetic_grid
hydra:
  sweeper:
    params:
      seed: range(10)
      data.classes: 3,5,7,10
      data.uncertain: 0.0,0.2,0.4,0.6,0.8
      head: structured,structured_exact,siamese
trainer: {max_steps: 500}
datamodule: {round_steps: 125} # steps between validations
smoke: [seed=0, data.classes=3, data.uncertain=0.4, "head=structured,siamese", trainer.max_steps=4, data.test=100, data.val=100, tune=null]
report:
  title: Generated clusters, by uncertain mass and number of classes
  tables:
    - _target_: pairlab.report.tables.differences
      column: head
      first: structured
      second: siamese
      by: [classes, uncertain]
      metrics: [bayes_agreement, accuracy]
  figures:
    heat_maps:
      _target_: pairlab.papers.similarity.figures.heat_maps

# @package _global_
defaults: [/grid/synthetic_clusters, _self_]
name: quick_similarity
hydra:
  sweeper:
    params:
      seed: 0
      data.classes: 3,5
      data.uncertain: 0.2,0.6
      head: structured,siamese
data:
  spread: 0.1
  val: 200
  test: 400
tune: null
task:
  monitor: null
datamodule:
  round_steps: 150
trainer:
  max_steps: 150
smoke: [data.classes=3, data.uncertain=0.2, head=structured, trainer.max_steps=4]
report:
  title: "Quick look: similarity heads on generated clusters"
  note: One seed, short training, and a tight uncertain region (spread 0.1), which is hard for a distance.
  metrics: [bayes_agreement, accuracy, constant_accuracy, bayes_accuracy]
  figures:
    heat_maps:
      _target_: pairlab.papers.similarity.figures.heat_maps

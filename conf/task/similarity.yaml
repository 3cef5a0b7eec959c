# @package _global_
defaults:
  - override /loss: pair_hinge

task:
  _target_: pairlab.tasks.similarity.SimilarityTask
  monitor: balanced_acc # or accuracy, or auc; on generated data, also bayes_agreement or minus_excess_risk
  patience: null
  plateau: false # lower the learning rate whenever half the patience is used, instead of steadily
  val_items: 1000
  through_sign: 0.0 # the share of steps, at the end, whose hinge is taken after F_a

datamodule:
  _target_: pairlab.tasks.similarity.batches.SimilarityData
  head: ${head._target_}
  scale: standard
  batch_size: 128
  round_steps: 50

# @package _global_
# How both heads train on the generated clusters. Every seed draws new data.
defaults:
  - override /task: similarity
  - override /data: synthetic
  - override /head: structured
head:
  hidden: 32
optimizer:
  lr: 0.01
data:
  val: 600
task:
  monitor: bayes_agreement # what the tables report; noisy labels barely tell two good answers apart
tune:
  optimizer:
    lr: [0.01, 0.003, 0.001]
  head:
    gain: [2.45, 1.0]
tuning:
  trial_share: 0.25
  perfect: 1.0
  shared: {data: {seed: 0}}
datamodule:
  scale: none # Standardising would undo part of the spread.
  batch_size: 64
report:
  paper: similarity
  split: null
  curve_seeds: 0
  metrics: [bayes_agreement, plain_agreement, constant_agreement, accuracy, constant_accuracy, bayes_accuracy, budget_ended]
  note: >-
    `uncertain` is λ and `classes` is m. An agreement is with the true metric sgn(1 − 2η), and
    `bayes_agreement` is balanced over its two answers, so any constant answer has 0.5. An accuracy
    is against the sampled labels. `constant_*` is the better constant answer's, and
    `bayes_accuracy` the true metric's. `budget_ended` is the share of runs whose validation score
    was still rising at the end.
  figures:
    metrics: null

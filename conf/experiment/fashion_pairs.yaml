# @package _global_
defaults:
  - override /task: similarity
  - override /data: fashion_medium
  - override /head: structured
  - _self_
name: fashion_pairs
hydra:
  sweeper:
    params:
      seed: range(10)
      data: fashion_medium,fashion_hard,fashion_all
      head: structured,structured_exact,siamese
head:
  hidden: 32
optimizer:
  lr: 0.003
trainer:
  max_steps: 20000 # a limit only: the patience ends a run
task:
  patience: 6
  plateau: true
  val_items: 2000
datamodule:
  scale: none
  batch_size: 96
  round_steps: 200
tune:
  head:
    a: [0.3, 1.0]
    gain: [1.0, 2.45]
  optimizer:
    lr: [0.001, 0.003, 0.01]
  loss:
    balanced: [false, true]
tuning: {trial_share: 0.01, finalists: 2}
smoke: [seed=0, data=fashion_hard, head=structured_exact, trainer.max_steps=4, tune=null, task.val_items=100]
report:
  title: FashionMNIST
  paper: similarity
  metrics: [balanced_acc, balanced_acc_se, tuned_balanced_acc, auc, budget_ended]
  curve_seeds: 0
  note: >-
    Balanced accuracy over all pairs of test images, at the head's own threshold and (`tuned_`) at
    the best one on validation data. `balanced_acc_se` is its standard error over draws of the test
    images, which the spread over seeds leaves out. `auc` uses at most 2,000 images. `budget_ended`
    is the share of runs whose validation score was still rising at the limit of steps. The intervals below
    cover both the seeds and the sampling of test images.
  tables:
    - _target_: pairlab.report.tables.differences
      column: head
      first: structured
      second: siamese
      by: [data]
      metrics: [balanced_acc, tuned_balanced_acc]
    - _target_: pairlab.report.tables.differences
      column: head
      first: structured_exact
      second: siamese
      by: [data]
      metrics: [balanced_acc, tuned_balanced_acc]
  figures:
    metrics: null
    seeds:
      _target_: pairlab.papers.similarity.figures.seeds

# @package _global_
defaults: [/recipe/graded, _self_]
name: hyperlex_best
hydra:
  sweeper:
    params:
      seed: range(3)
      data: hyperlex_random,hyperlex_lexical
      method: best_role_bregman,tuned_role_bregman,best_role_euclidean,untrained_cosine,signals
trainer: {max_steps: 1000}
datamodule: {pretrain_steps: 900, round_steps: 1000}
# Two candidates a head, as elsewhere. The correlation loss has no temperature.
tune:
  loss: {temperature: null}
  task:
    ranking: [0.01, 0.02]
exclude:
  - {method: [signals], seed: [1, 2, 3, 4]} # it draws no random numbers
smoke: [seed=0, data=hyperlex_random, method=best_role_bregman, encoder=hashing, head.expand=8, head.width=8, trainer.max_steps=2, "~tune.task", task.queries=50, task.val_candidates=100]
report:
  title: "HyperLex, with the best recipe and WordNet"
  paper: best
  metrics: [spearman, d_acc, neg_rate]
  curve_seeds: 0
  tables:
    - _target_: pairlab.report.tables.differences
      column: method
      first: best_role_bregman
      second: best_role_euclidean
      by: [data]
      metrics: [spearman, d_acc]
    - _target_: pairlab.report.tables.differences
      column: method
      first: tuned_role_bregman
      second: best_role_bregman
      by: [data]
      metrics: [spearman, d_acc]
    - _target_: pairlab.papers.divergence.tables.against_signals
    - _target_: pairlab.papers.divergence.tables.without_leaks
  figures:
    metrics:
      metrics: [spearman, d_acc]

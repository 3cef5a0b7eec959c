# @package _global_
defaults: [/recipe/hierarchy, _self_]
name: go_best
hydra:
  sweeper:
    params:
      seed: range(3)
      data: go_unseen
      method: best_role_bregman,best_role_euclidean,untrained_cosine,signals
data:
  definitions: true
exclude:
  - {method: [signals], seed: [1, 2, 3, 4]} # it draws no random numbers
smoke: [seed=0, data=go_unseen, method=best_role_bregman, encoder=hashing, head.expand=8, head.width=8, trainer.max_steps=2, "~tune.loss", task.queries=50, task.val_candidates=100]
report:
  title: "Gene Ontology, with the best recipe"
  paper: best
  metrics: [mrr, hits_at_10, d_acc, neg_rate, budget_ended]
  curve_seeds: 0
  tables:
    - _target_: pairlab.report.tables.differences
      column: head
      first: role_bregman
      second: role_euclidean
      by: [data]
      metrics: [mrr, hits_at_10, d_acc]
    - _target_: pairlab.papers.divergence.tables.against_signals
    - _target_: pairlab.papers.divergence.tables.without_leaks
  figures:
    metrics:
      metrics: [mrr, hits_at_10, d_acc]

# @package _global_
# What the role-aware paper's comparisons share: every head beside the baseline `signals`, and the
# tables. An experiment that names no seeds, heads or steps of its own gets the ones here.
defaults: [/recipe/directed_paper, _self_]
hydra:
  sweeper:
    params:
      seed: range(10) # first, so that parallel workers never wait for the same tuning
      head: euclidean,cosine,mahalanobis,mlp,bilinear,order,poincare,bregman,shared_bregman,role_bregman,generality,target_only,signals
exclude:
  - {head: [signals], seed: [1, 2, 3, 4, 5, 6, 7, 8, 9]} # it draws no random numbers
  - method: [signals]
    head: [euclidean, cosine, mahalanobis, mlp, bilinear, order, poincare, bregman, shared_bregman, role_bregman, generality, target_only]
smoke: [seed=0, "head=role_bregman,mlp", encoder=hashing, trainer.max_steps=4, "~tune.optimizer", "~tune.head", task.queries=50, task.val_queries=50, task.val_candidates=100]
report:
  paper: divergence
  metrics: [mrr, hits_at_10, r_acc, d_acc, spearman, labelled_auc, neg_rate, best_step, budget_ended]
  note: >-
    Each run is one model, tuned and selected for `mrr` on validation data. `best_step` is the step
    that was selected, where 0 means that training never beat the first weights. `budget_ended` is
    the share of runs whose validation score was still rising at the limit of steps.
  curve_seeds: 3
  figures:
    gap:
      _target_: pairlab.papers.divergence.figures.gap
  tables:
    - _target_: pairlab.report.tables.differences
      column: head
      first: role_bregman
      second: bregman
      by: [data]
      metrics: [r_acc, d_acc, mrr]
    - _target_: pairlab.papers.divergence.tables.against_signals
    - _target_: pairlab.papers.divergence.tables.without_leaks

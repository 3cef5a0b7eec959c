# @package _global_
# The role-aware paper's comparison: every head, tuned on the same four candidates.
hydra:
  sweeper:
    params:
      seed: range(10) # first, so that parallel workers never wait for the same tuning
      head: euclidean,cosine,mahalanobis,mlp,bilinear,order,poincare,bregman,shared_bregman,role_bregman,generality,target_only
tune:
  datamodule:
    scale: [unit, standard]
  optimizer:
    lr: [0.001, 0.01]
smoke: [seed=0, "head=role_bregman,mlp", encoder=hashing, trainer.max_steps=4, "~tune.optimizer", task.queries=50]
report:
  paper: divergence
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

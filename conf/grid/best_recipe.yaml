# @package _global_
# What the experiments with the best recipe share.
exclude:
  - {method: [signals], seed: [1, 2, 3, 4]} # it draws no random numbers
report:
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

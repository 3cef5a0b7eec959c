# @package _global_
# What the AUC paper's comparisons share. Each method tries eight settings of its own on two kinds
# of input.
tune:
  datamodule:
    standardize: [false, true]
tuning:
  perfect: 1.0
task:
  monitor: auc
# So that `head=cca` on the command line runs just the methods that use that head.
exclude:
  - {head: [joint_metric, cca, pls], method: [untrained, pca]}
  - {head: [joint_metric, cca, cosine], method: [pls]}
  - {head: [joint_metric, pls, cosine], method: [cca, cluster_cca]}
  - {head: [cca, pls, cosine], method: [auc, pauc, hinge, balanced_hinge]}
report:
  paper: crossmodal
  metrics: [auc, pauc, rank1, vr_at_1e-3, vr_at_1e-2, map_xy, map_yx, budget_ended]
  note: >-
    `pauc` is the mean verification rate over FPR [0, 0.1]. In `rank1` and `map_xy`, x is the query.
    Each run is one model, tuned and selected for `auc` on validation data.
    ± is the sd over seeds; the intervals also cover the sampling of test items.
  curve_seeds: 10
  tables:
    - _target_: pairlab.report.tables.differences
      column: method
      first: auc
      second: balanced_hinge
      by: [data]
      metrics: [auc, pauc, rank1, vr_at_1e-3]
    - _target_: pairlab.report.tables.differences
      column: method
      first: pauc
      second: auc
      by: [data]
      metrics: [auc, pauc, rank1, vr_at_1e-3]
  figures:
    metrics: null
    curves:
      _target_: pairlab.papers.crossmodal.figures.roc_and_cmc

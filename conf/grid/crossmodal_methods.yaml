# @package _global_
# The AUC paper's comparison. Each method tries four settings of its own on two kinds of input.
hydra:
  sweeper:
    params:
      seed: range(10) # first, so that parallel workers never wait for the same tuning
      method: auc,pauc,hinge,balanced_hinge,cca,pls,cluster_cca
tune:
  datamodule:
    standardize: [false, true]
trainer:
  max_steps: 200
# So that `head=cca` on the command line runs just the methods that use that head.
exclude:
  - {head: [joint_metric, cca, pls], method: [untrained]}
  - {head: [joint_metric, cca, cosine], method: [pls]}
  - {head: [joint_metric, pls, cosine], method: [cca, cluster_cca]}
  - {head: [cca, pls, cosine], method: [auc, pauc, hinge, balanced_hinge]}
report:
  paper: crossmodal
  metrics: [auc, pauc, rank1, vr_at_1e-3, vr_at_1e-2, map_xy, map_yx]
  note: >-
    `pauc` is the mean verification rate over FPR [0, 0.1]. In `rank1` and `map_xy`, x is the query.
    Seeds redraw the split from the same items, so their spread understates the sampling error.
    The curves are means over the first three seeds.
  curve_seeds: 3
  tables:
    - _target_: pairlab.report.tables.differences
      column: method
      first: auc
      second: balanced_hinge
      by: [data]
      metrics: [auc, pauc, rank1, vr_at_1e-3, map]
    - _target_: pairlab.report.tables.differences
      column: method
      first: pauc
      second: auc
      by: [data]
      metrics: [auc, pauc, rank1, vr_at_1e-3, map]
  figures:
    metrics: null
    curves:
      _target_: pairlab.papers.crossmodal.figures.roc_and_cmc

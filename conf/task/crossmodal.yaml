# @package _global_
defaults:
  - override /loss: auc
  - override /optimizer: proximal

task:
  _target_: pairlab.tasks.crossmodal.CrossModalTask
  gamma: 0.01
  max_fpr: 0.1
  by_label: false
  monitor: mean_auc
  patience: 4

datamodule:
  _target_: pairlab.tasks.crossmodal.batches.CrossModalData
  components: 64
  standardize: false
  whiten: 0.5
  unit: true
  pad: true
  batch_size: 64
  imbalance: null
  round_steps: 25

report:
  metrics: [auc, pauc, rank1, vr_at_1e-3, vr_at_1e-2, map_xy, map_yx]
  figures:
    metrics:
      metrics: [auc, pauc, rank1]

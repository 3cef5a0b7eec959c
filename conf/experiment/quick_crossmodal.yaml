# @package _global_
defaults:
  - override /data: digits_halves
name: quick_crossmodal
hydra:
  sweeper:
    params:
      seed: 0
      method: auc,pauc,cca,cluster_cca
tune: null
trainer:
  max_steps: 150
smoke: [seed=0, "method=auc,cca", trainer.max_steps=4]
report:
  title: "Quick look: matching the two halves of a digit"
  paper: crossmodal
  metrics: [auc, pauc, rank1, vr_at_1e-3, vr_at_1e-2, map_xy, map_yx]
  note: Untuned, and one seed only.
  figures:
    metrics: null
    curves:
      _target_: pairlab.papers.crossmodal.figures.roc_and_cmc

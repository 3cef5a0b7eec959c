# @package _global_
defaults:
  - override /task: crossmodal
  - override /data: mfeat_fou_kar
name: solver_stability
hydra:
  sweeper:
    params:
      seed: range(10)
      +study: batch_16,batch_64,batch_256,ratio_1,ratio_10,ratio_100,ratio_1000
      method: solver_step_1,solver_step_10,solver_step_100,auc,hinge,balanced_hinge
variants:
  study:
    batch_16: datamodule.batch_size=16 trainer.max_steps=200
    batch_64: datamodule.batch_size=64 trainer.max_steps=200
    batch_256: datamodule.batch_size=256 trainer.max_steps=200
    ratio_1: datamodule.imbalance=1 datamodule.batch_size=128 task.monitor=auc trainer.max_steps=4000
    ratio_10: ${.ratio_1} datamodule.imbalance=10
    ratio_100: ${.ratio_1} datamodule.imbalance=100
    ratio_1000: ${.ratio_1} datamodule.imbalance=1000
exclude:
  - study: [batch_16, batch_64, batch_256]
    method: [auc, hinge, balanced_hinge]
  - study: [ratio_1, ratio_10, ratio_100, ratio_1000]
    method: [solver_step_1, solver_step_10, solver_step_100]
datamodule:
  components: 32
smoke: [seed=0, data=digits_halves, "+study=batch_16,ratio_100", "method=solver_step_1,hinge", trainer.max_steps=4, tune=null]
report:
  title: The proximal solver, and class imbalance
  paper: crossmodal
  note: >-
    `batch_N` runs the solver at a fixed step size. `ratio_N` hides training pairs until there are
    N negatives to a positive, and tunes each loss there for AUC; validation and test pairs are all
    kept.
  metrics: [auc, pauc, rank1, map, budget_ended]
  curve_seeds: 10
  tables:
    - _target_: pairlab.papers.crossmodal.figures.solver_table
  figures:
    metrics: null
    objective:
      _target_: pairlab.papers.crossmodal.figures.objective
    imbalance:
      _target_: pairlab.papers.crossmodal.figures.imbalance

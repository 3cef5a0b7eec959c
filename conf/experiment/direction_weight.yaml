# @package _global_
name: direction_weight
hydra:
  sweeper:
    params:
      seed: range(5)
      data: hyperlex_random,sick
      task.alpha: 0.0,0.3,1.0,3.0,10.0
# One setting for all, so that only α differs.
datamodule:
  scale: unit
optimizer:
  lr: 0.01
smoke: [seed=0, data=sick, "task.alpha=0.0,1.0", encoder=hashing, trainer.max_steps=2]
report:
  title: The weight of the direction margin
  paper: divergence
  note: The head is `role_bregman`, on unit-length inputs.
  metrics: [d_acc, r_acc, mrr]
  curve_seeds: 0
  figures:
    metrics: null
    alpha:
      _target_: pairlab.report.figures.lines
      x: alpha
      metrics: [d_acc, r_acc]

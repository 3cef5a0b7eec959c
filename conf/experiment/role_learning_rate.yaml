# @package _global_
defaults:
  - override /data: hyperlex_random
name: role_learning_rate
hydra:
  sweeper:
    params:
      seed: range(10)
      head: bregman,shared_bregman,role_bregman
      optimizer.lr: 0.0001,0.001,0.01
trainer: {max_steps: 20000}
datamodule: {scale: unit, round_steps: 25}
task: {patience: 4, plateau: true}
smoke: [seed=0, "head=bregman,role_bregman", "optimizer.lr=0.001,0.01", encoder=hashing, trainer.max_steps=2]
report:
  title: Roles and the learning rate
  paper: divergence
  note: Unit-length inputs and no tuning. The weights are selected on the mean of `r_acc` and `d_acc`. It decides no verdict.
  metrics: [d_acc, r_acc, mrr, budget_ended]
  curve_seeds: 0
  figures:
    metrics: null
    rates:
      _target_: pairlab.report.figures.lines
      x: lr
      metrics: [d_acc, r_acc]
      hue: head

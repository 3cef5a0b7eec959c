# @package _global_
defaults:
  - override /task: similarity
  - override /data: synthetic_wave
  - override /head: structured
  - _self_
name: synthetic_rate
hydra:
  sweeper:
    params:
      seed: range(10)
      loss: pair_hinge,pair_logistic
      head: structured,structured_exact
      data.train: 100,200,400,800,1600,3200
exclude:
  - {loss: [pair_logistic], data.train: [100, 200, 400, 800, 1600]}
# The generator has p = 2, r = 1 and θ = 1. With k = p + (θ + 2)r = 5, the weights grow like
# n^(p/k), so the width like n^0.2, and a shrinks like n^(−r/k), the error that they can reach.
head:
  hidden: {_target_: pairlab.rates.grown, at_1000: 32, power: 0.2, n: "${data.train}"}
  a: {_target_: pairlab.rates.grown, at_1000: 0.1, power: -0.2, n: "${data.train}"}
optimizer:
  lr: 0.01
trainer:
  max_steps: 500
task:
  monitor: null # Selection would use labels beyond the n that are counted.
  through_sign: 0.5 # The bound is about the hinge after F_a.
# The learning rate alone is chosen on validation data, on a draw that no run uses.
tune:
  optimizer:
    lr: [0.003, 0.01, 0.03]
tuning:
  shared: {data: {seed: 100}, task: {monitor: minus_excess_risk}}
datamodule:
  round_steps: 500
smoke: [seed=0, head=structured, data.train=3200, trainer.max_steps=4, data.test=100, tune=null]
report:
  title: Excess risk against the number of training items
  paper: similarity
  split: loss
  curve_seeds: 10
  metrics: [excess_risk, bayes_agreement, eta_error, accuracy, bayes_accuracy]
  note: >-
    `train` is n. `excess_risk` is the hinge risk of F_a(t) less the least one, and `eta_error` the
    mean absolute error of the estimate of η. Both use the true η of every test pair.
  tables:
    - _target_: pairlab.papers.similarity.figures.slopes
  figures:
    metrics: null
    rate:
      _target_: pairlab.papers.similarity.figures.rate
    calibration:
      _target_: pairlab.papers.similarity.figures.calibration

# @package _global_
defaults:
  - override /task: margin
  - override /data: separable
  - override /head: relu_net
  - _self_
name: margin
hydra:
  sweeper:
    params:
      seed: range(10)
      data: separable,fashion_binary,fashion_matches
      head: linear_net,relu_net,leaky_net,smooth_net,conv_net,two_tower
      method: flow,flow_logistic,constant,loss_based
# A run takes 2,500 steps. `flow_logistic` takes 1,000, and `linear_net` takes 12,000 with
# `constant` and `loss_based`: their own files set that.
exclude:
  - {data: [separable, fashion_binary], head: [two_tower]}
  - {data: [fashion_matches], head: [linear_net, relu_net, leaky_net, smooth_net, conv_net]}
  - {method: [flow_logistic], head: [leaky_net, conv_net, two_tower]}
smoke: [seed=0, data=separable, head=relu_net, method=loss_based, trainer.max_steps=2]
report:
  title: Margins of homogeneous networks
  paper: margin
  note: >-
    Each seed draws 100 training and 1,000 test examples, and the initial weights. Figures with
    curves show seed 0. A gap (–) is a quantity that is undefined or does not apply.
  tables:
    - _target_: pairlab.papers.margin.tables.unfitted
    - _target_: pairlab.papers.margin.tables.falls
    - _target_: pairlab.papers.margin.tables.rates
    - _target_: pairlab.papers.margin.tables.after_fit
  figures:
    metrics: null
    dynamics_separable: {_target_: pairlab.papers.margin.figures.dynamics, data: separable}
    dynamics_fashion: {_target_: pairlab.papers.margin.figures.dynamics, data: fashion_binary}
    schedules: {_target_: pairlab.papers.margin.figures.schedules}
    robustness: {_target_: pairlab.papers.margin.figures.robustness}
    pairs: {_target_: pairlab.papers.margin.figures.pairs}

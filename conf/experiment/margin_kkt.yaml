# @package _global_
# The deep networks of `margin` on images, followed much further along the flow.
defaults:
  - override /task: margin
  - override /data: fashion_binary
  - override /head: smooth_net
  - override /method: flow
  - _self_
name: margin_kkt
hydra:
  sweeper:
    params:
      seed: range(10)
      head: smooth_net,relu_net,leaky_net,conv_net
trainer:
  max_steps: 400 # each is 100 steps of the flow
optimizer:
  lr: 1.8 # Steps are stable below 2.
smoke: [seed=0, data=separable, head=smooth_net, trainer.max_steps=2, task.attacked=10]
report:
  title: The approach to a KKT point
  paper: margin
  note: >-
    40,000 steps of gradient flow on 100 examples. Both residuals run from 0 at a KKT point to 1.
    `kkt_residual` tries one subgradient at each kink, so with ReLU it is an upper bound;
    `path_residual` takes those that training followed.
  metrics: [margin, log_time, kkt_residual, path_residual, norm_exponent, loss_exponent, test_acc]
  curve_seeds: 10
  tables:
    - _target_: pairlab.papers.margin.tables.unfitted
  figures:
    metrics: null
    residuals: {_target_: pairlab.papers.margin.figures.residuals}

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
      seed: range(4)
      head: smooth_net,relu_net,leaky_net,conv_net
      +study: steps_10000,steps_40000
variants:
  study: # each of the trainer's steps is 100 steps of the flow
    steps_10000: trainer.max_steps=100
    steps_40000: trainer.max_steps=400
exclude:
  # The smooth network's residual falls most slowly, about as 1 / ∛steps.
  - {head: [smooth_net], study: [steps_10000]}
  - {head: [relu_net, leaky_net, conv_net], study: [steps_40000]}
  # Three seeds each. M5 presumes separated data, which the smooth network misses with seed 1.
  - {seed: [1], head: [smooth_net]}
  - {seed: [3], head: [relu_net, leaky_net, conv_net]}
optimizer:
  lr: 1.8 # Steps are stable below 2.
smoke: [seed=0, data=separable, head=smooth_net, +study=steps_40000, trainer.max_steps=2, task.attacked=10]
report:
  title: The approach to a KKT point
  paper: margin
  note: >-
    Gradient flow on 100 examples. Both residuals run from 0 at a KKT point to 1.
    `kkt_residual` tries one subgradient at each kink, so with ReLU it is an upper bound;
    `path_residual` takes those that training followed.
  metrics: [margin, log_time, kkt_residual, path_residual, norm_exponent, loss_exponent, test_acc]
  curve_seeds: 4
  figures:
    metrics: null
    residuals: {_target_: pairlab.papers.margin.figures.residuals}

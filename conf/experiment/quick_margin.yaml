# @package _global_
defaults:
  - override /task: margin
  - override /data: separable
  - override /head: relu_net
  - _self_
name: quick_margin
hydra:
  sweeper:
    params:
      seed: 0
      head: linear_net,relu_net
      method: flow,constant,loss_based
task:
  trial_steps: 100
trainer:
  max_steps: 5
smoke: [head=linear_net, method=flow, trainer.max_steps=2]
report:
  title: "Quick look: margins of homogeneous networks"
  paper: margin
  note: One seed, and 500 steps only.
  figures:
    metrics: null
    dynamics: {_target_: pairlab.papers.margin.figures.dynamics, data: separable}

# @package _global_
# Lyu and Li's own network and settings. `data=mnist` runs their 60,000 images for 10,000 epochs.
defaults:
  - override /task: margin_epochs
  - override /data: mnist
  - override /head: mnist_net
  - _self_
name: margin_mnist
hydra:
  sweeper:
    params:
      data: mnist_subset # 300 images, for 1,000 epochs
      method: sgd_loss_based,sgd_constant # the slower first, so that two workers end together
      seed: range(3)
smoke:
  - seed=0
  - method=sgd_loss_based
  - data.train_size=40
  - datamodule.test_size=20
  - task.attacked=2
  - head.filters=[2,2]
  - head.width=16
  - trainer.max_steps=2
report:
  title: Lyu and Li's network on MNIST
  paper: margin
  note: >-
    Each seed draws its training images, its test images and the initial weights. `steps` counts
    the epochs that were kept, as the paper does, and `tried_epochs` also those that were rolled
    back. `margin` divides the smallest margin by ‖θ‖⁴, and `layer_margin` by the product of the
    four layers' norms.
  metrics: [steps, tried_epochs, log_loss, margin, layer_margin, train_robustness, robustness, test_acc]
  curve_seeds: 3
  tables:
    - _target_: pairlab.papers.margin.tables.unfitted
  figures:
    metrics: null
    epochs: {_target_: pairlab.papers.margin.figures.epochs}

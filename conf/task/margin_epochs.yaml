# @package _global_
# Lyu and Li's settings for MNIST.
defaults:
  - override /loss: logistic # with several classes, the cross-entropy
  - override /optimizer: sgd

task:
  _target_: pairlab.tasks.margin.epochs.EpochTask
  loss_based: false
  attacked: 500
  monitor: null

datamodule:
  _target_: pairlab.tasks.margin.batches.MulticlassData
  batch_size: 100
  test_size: 10000
  round_steps: 10

trainer:
  max_steps: 10000 # epochs, less those that are rolled back

report:
  metrics: [margin, layer_margin, log_loss, train_robustness, robustness, test_acc]
  figures:
    metrics: {metrics: [margin, test_acc]}

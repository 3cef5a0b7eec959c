# @package _global_
# `best_role_bregman` with an encoder whose top layer trains too.
defaults: [best_role_bregman, _self_]
finetune:
  _target_: pairlab.encoders.trainable.Finetune
  lr: 0.0001
  layers: 1
  tokens: 32
  dropout: false
optimizer: {lr: 0.001}
task: {distinct: true}
# Batches that a CPU can afford. As sole candidates, they outrank the experiment's own settings.
tune:
  datamodule: {batch_size: [64], negatives: [0], graded: [128]}

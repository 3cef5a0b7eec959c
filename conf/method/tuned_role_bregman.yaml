# @package _global_
# `best_role_bregman` with an encoder that trains too, in batches that it can afford.
defaults: [best_role_bregman, _self_]
finetune:
  _target_: pairlab.encoders.trainable.Finetune
  lr: 0.0001
  layers: 3
  tokens: 48
  dropout: false
datamodule: {batch_size: 64, negatives: 0}
optimizer: {lr: 0.001}
task: {distinct: true}
tuning:
  shared: {trainer: {max_steps: 200}, datamodule: {pretrain_steps: 166}} # candidates get a short run

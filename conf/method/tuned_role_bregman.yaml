# @package _global_
# `best_role_bregman` with an encoder whose top layer trains too, once pretraining is over.
defaults: [best_role_bregman, _self_]
finetune:
  _target_: pairlab.encoders.trainable.Finetune
  lr: 0.002 # the schedule has fallen to a tenth of this by then
  layers: 1
  tokens: 64
  dropout: false
  after: ${datamodule.pretrain_steps}
tuning:
  shared: {finetune: null} # so it takes the frozen head's choice, and differs in the encoder alone

# @package _global_
# MiniLM, trained along with the head.
defaults: [minilm@encoder, _self_]
finetune:
  _target_: pairlab.encoders.trainable.Finetune
  lr: 0.0002
  layers: 3 # the top layers that train; null is all of them
  tokens: 48
  dropout: false
  after: 0 # steps in which the head trains alone

# @package _global_
# MiniLM, trained along with the head.
defaults: [minilm@encoder, _self_]
finetune:
  _target_: pairlab.encoders.trainable.Finetune
  lr: 0.0001
  layers: null # the top layers that train; null is all of them
  tokens: 64
  dropout: false

# @package _global_
defaults: [hyperlex_full, _self_]
encoder:
  name_model: ${.text_model}

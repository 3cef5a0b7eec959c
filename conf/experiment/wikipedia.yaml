# @package _global_
defaults:
  - /grid/crossmodal_methods
  - _self_
  - override /task: crossmodal
name: wikipedia
hydra:
  sweeper:
    params:
      data: wikipedia
datamodule:
  components: 32
smoke: [seed=0, data=wikipedia, "method=pauc,cca", trainer.max_steps=4, tune=null]
report:
  title: Wikipedia images and texts

# @package _global_
defaults:
  - /grid/crossmodal_methods
  - _self_
  - override /task: crossmodal
name: mfeat
hydra:
  sweeper:
    params:
      data: mfeat_fou_kar,mfeat_fac_zer
datamodule:
  components: 32
smoke: [seed=0, data=mfeat_fou_kar, "method=pauc,cca", trainer.max_steps=4, tune=null]
report:
  title: Pairs of views of handwritten digits (mfeat)

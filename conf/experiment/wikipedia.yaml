# @package _global_
defaults:
  - /grid/crossmodal_methods
  - _self_
  - override /task: crossmodal
name: wikipedia
hydra:
  sweeper:
    params:
      seed: range(10)
      method: auc,pauc,hinge,balanced_hinge,cca,pls,cluster_cca
      data: wikipedia
trainer: {max_steps: 4000} # a limit only: the patience ends a run
datamodule: {components: 32, round_steps: 20}
task: {patience: 3}
smoke: [seed=0, data=wikipedia, "method=pauc,cca", trainer.max_steps=4, tune=null]
report:
  title: Wikipedia images and texts

# @package _global_
defaults:
  - /grid/crossmodal_methods
  - _self_
  - override /task: crossmodal
name: faces
hydra:
  sweeper:
    params:
      seed: range(10)
      # With one pair a person, cluster_cca is cca.
      method: auc,pauc,hinge,balanced_hinge,cca,pls,pca,untrained
      data: fs2k,cuhk_pixels,cuhk_hog,cuhk_resnet
trainer: {max_steps: 4000} # a limit only: the patience ends a run
datamodule: {round_steps: 20}
task: {patience: 3}
tune:
  datamodule:
    standardize: null
    components: [32, "${datamodule.components}"] # 64, or no PCA for `untrained`
smoke: [seed=0, data=cuhk_pixels, "method=pauc,cca", trainer.max_steps=4, tune=null]
report:
  title: Sketches and photos of faces

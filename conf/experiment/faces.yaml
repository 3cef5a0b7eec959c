# @package _global_
defaults:
  - /grid/crossmodal_methods
  - _self_
  - override /task: crossmodal
name: faces
hydra:
  sweeper:
    params:
      data: cuhk_pixels,cuhk_hog,cuhk_resnet
      # With one pair a person, cluster_cca is cca.
      method: auc,pauc,hinge,balanced_hinge,cca,pls,pca,untrained
tune:
  datamodule:
    standardize: null
    components: [32, "${datamodule.components}"] # 64, or no PCA for `untrained`
smoke: [seed=0, data=cuhk_pixels, "method=pauc,cca", trainer.max_steps=4, tune=null]
report:
  title: CUHK sketches and photos

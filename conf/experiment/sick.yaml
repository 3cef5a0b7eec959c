# @package _global_
defaults: [/grid/directed_heads, _self_]
name: sick
hydra:
  sweeper:
    params:
      seed: range(10)
      head: euclidean,cosine,mahalanobis,mlp,bilinear,order,poincare,bregman,shared_bregman,role_bregman,generality,target_only,signals
      data: sick
trainer: {max_steps: 20000} # a limit only: the patience ends a run
datamodule: {round_steps: 50} # steps between validations
task: {patience: 4} # validations without a gain that end a run
report:
  title: SICK

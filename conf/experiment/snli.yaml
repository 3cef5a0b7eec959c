# @package _global_
defaults: [/grid/directed_heads, _self_]
name: snli
hydra:
  sweeper:
    params:
      data: snli
      # To save time, `order` and `poincare` run on the small sets only.
      head: euclidean,cosine,mahalanobis,mlp,bilinear,bregman,shared_bregman,role_bregman,generality,target_only,signals
report:
  title: SNLI

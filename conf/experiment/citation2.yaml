# @package _global_
defaults: [/grid/directed_heads, _self_]
name: citation2
hydra:
  sweeper:
    params:
      seed: range(10)
      head: euclidean,cosine,mahalanobis,mlp,bilinear,order,poincare,bregman,shared_bregman,role_bregman,generality,target_only,signals
      data: citation2
trainer: {max_steps: 200000}
datamodule: {batch_size: 512, round_steps: 1000}
task: {patience: 4}
report:
  title: OGBL-Citation2
  metrics: [r_acc, d_acc, mrr, hits_at_1, hits_at_3, hits_at_10, neg_rate, best_step, budget_ended]

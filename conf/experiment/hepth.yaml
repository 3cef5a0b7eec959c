# @package _global_
defaults: [/grid/directed_heads, _self_]
name: hepth
hydra:
  sweeper:
    params:
      seed: range(10)
      head: euclidean,cosine,mahalanobis,mlp,bilinear,order,poincare,bregman,shared_bregman,role_bregman,generality,target_only,signals
      data: hepth
trainer: {max_steps: 20000} # a limit only: the patience ends a run
datamodule: {round_steps: 100} # steps between validations
task: {patience: 4} # validations without a gain that end a run
smoke: [seed=0, "head=role_bregman,euclidean", data=hepth, data.dim=4, trainer.max_steps=4, "~tune.optimizer", "~tune.head", task.queries=50, task.val_queries=50, task.val_candidates=100]
report:
  title: arXiv hep-th, a stand-in for OGBL-Citation2
  metrics: [r_acc, d_acc, mrr, hits_at_1, hits_at_3, hits_at_10, neg_rate, best_step, budget_ended]

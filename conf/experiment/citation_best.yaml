# @package _global_
defaults: [/recipe/graph, /grid/best_recipe, _self_]
name: citation_best
hydra:
  sweeper:
    params:
      seed: range(3)
      data: cora_ml,citeseer
      method: best_role_bregman,best_role_euclidean,best_target_only,untrained_cosine,signals
tune:
  data:
    hops: [1, 2]
trainer: {max_steps: 200}
datamodule: {round_steps: 100}
smoke: [seed=0, data=cora_ml, method=best_role_bregman, encoder=hashing, head.expand=8, head.width=8, trainer.max_steps=2, "~tune.loss", task.queries=50, task.val_candidates=100]
report:
  title: "Cora-ML and CiteSeer, with the best recipe"

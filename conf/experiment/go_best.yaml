# @package _global_
defaults: [/recipe/hierarchy, /grid/best_recipe, _self_]
name: go_best
hydra:
  sweeper:
    params:
      seed: range(3)
      data: go_unseen
      method: best_role_bregman,best_role_euclidean,untrained_cosine,signals
data:
  definitions: true
trainer: {max_steps: 500}
datamodule: {round_steps: 250}
smoke: [seed=0, data=go_unseen, method=best_role_bregman, encoder=hashing, head.expand=8, head.width=8, trainer.max_steps=2, "~tune.loss", task.queries=50, task.val_candidates=100]
report:
  title: "Gene Ontology, with the best recipe"

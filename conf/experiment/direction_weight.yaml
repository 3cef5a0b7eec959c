# @package _global_
defaults: [/recipe/directed_paper, _self_]
name: direction_weight
hydra:
  sweeper:
    params:
      seed: range(10)
      data: hyperlex_random,sick
      task.alpha: 0.0,0.3,1.0,3.0
smoke: [seed=0, data=sick, "task.alpha=0.0,1.0", encoder=hashing, trainer.max_steps=2, tune=null]
report:
  title: The weight of the direction margin
  paper: divergence
  note: The head is `role_bregman`, tuned and selected for each α on `mrr`.
  metrics: [d_acc, r_acc, mrr, best_step, budget_ended]
  curve_seeds: 0
  figures:
    metrics: null
    alpha:
      _target_: pairlab.report.figures.lines
      x: alpha
      metrics: [d_acc, r_acc, mrr]

# @package _global_
defaults: [/recipe/directed_paper, _self_]
name: direction_weight
hydra:
  sweeper:
    params:
      seed: range(3)
      data: hyperlex_random,sick
      task.alpha: 0.0,0.3,1.0,3.0,10.0
trainer: {max_steps: 600}
datamodule: {round_steps: 50}
task:
  patience: 3
  monitor: mean_acc # the claim is about both accuracies of one model
smoke: [seed=0, data=sick, "task.alpha=0.0,1.0", encoder=hashing, trainer.max_steps=2, tune=null]
report:
  title: The weight of the direction margin
  paper: divergence
  note: The head is `role_bregman`, tuned and selected for each α on the mean of `r_acc` and `d_acc`.
  metrics: [d_acc, r_acc, mrr, budget_ended]
  curve_seeds: 0
  figures:
    metrics: null
    alpha:
      _target_: pairlab.report.figures.lines
      x: alpha
      metrics: [d_acc, r_acc]

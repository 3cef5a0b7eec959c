# @package _global_
# `hyperlex` tunes the scale of the inputs. Here it is fixed, to show whether D1 and D4 turn on it.
defaults: [/recipe/directed_paper, _self_]
name: role_ablation
hydra:
  sweeper:
    params:
      seed: range(10)
      data: hyperlex_random
      head: bregman,bregman_wide,shared_bregman,role_bregman
      datamodule.scale: unit,standard
smoke: [seed=0, data=hyperlex_random, "head=bregman,role_bregman", encoder=hashing, trainer.max_steps=2, "~tune.optimizer", "~tune.head"]
report:
  title: Roles, parameters and input scale
  paper: divergence
  note: >-
    Tuned and selected for `mrr` at each scale. `bregman_wide` is the plain head with as many
    parameters as `role_bregman`.
  metrics: [d_acc, d_acc_without_leaks, r_acc, mrr, neg_rate, best_step, budget_ended]
  curve_seeds: 0
  figures:
    metrics:
      metrics: [d_acc, r_acc, mrr]
      hue: scale
      highlight: null

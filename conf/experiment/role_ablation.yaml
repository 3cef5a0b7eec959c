# @package _global_
defaults: [/recipe/directed_paper, _self_]
name: role_ablation
hydra:
  sweeper:
    params:
      seed: range(3)
      data: hyperlex_random,sick,snli,go_unseen,wordnet_unseen
      head: bregman,shared_bregman,role_bregman,generality,bregman_wide
      task.alpha: 1.0,0.0
      datamodule.scale: unit,standard
exclude:
  - {data: [sick, snli, go_unseen, wordnet_unseen], head: [shared_bregman, bregman_wide]}
  - {data: [sick, snli, go_unseen, wordnet_unseen], task.alpha: [0.0]}
  - {head: [bregman, shared_bregman, generality, bregman_wide], task.alpha: [0.0]}
trainer: {max_steps: 600}
datamodule: {round_steps: 50}
task:
  monitor: d_acc
  patience: 6
# The plain head is slow to learn direction at unit length, so none of its three rates is dropped.
tuning:
  finalists: 3
smoke: [seed=0, data=hyperlex_random, "head=bregman,role_bregman", encoder=hashing, trainer.max_steps=2, "~tune.optimizer", "~tune.head"]
report:
  title: Roles, parameters and input scale
  paper: divergence
  note: >-
    Tuned and selected on `d_acc`, at each scale. `bregman_wide` is the plain head with as many
    parameters as `role_bregman`.
  metrics: [d_acc, d_acc_without_leaks, r_acc, mrr, neg_rate, budget_ended]
  curve_seeds: 0
  figures:
    metrics: null
    scales:
      _target_: pairlab.papers.divergence.figures.ablation

# @package _global_
name: role_ablation
hydra:
  sweeper:
    params:
      seed: range(5)
      data: hyperlex_random,sick,snli,go_unseen,wordnet_unseen
      head: bregman,shared_bregman,role_bregman,generality,bregman_wide
      task.alpha: 1.0,0.0
      datamodule.scale: unit,standard
exclude:
  - {data: [sick, snli, go_unseen, wordnet_unseen], head: [bregman_wide]}
  - {data: [sick, snli, go_unseen, wordnet_unseen], task.alpha: [0.0]}
  - {head: [bregman, shared_bregman, generality, bregman_wide], task.alpha: [0.0]}
tune:
  optimizer:
    lr: [0.001, 0.01]
smoke: [seed=0, data=hyperlex_random, "head=bregman,role_bregman", encoder=hashing, trainer.max_steps=2, "~tune.optimizer"]
report:
  title: Roles, parameters and input scale
  paper: divergence
  note: "`bregman_wide` is the plain head with as many parameters as `role_bregman`."
  metrics: [d_acc, r_acc, mrr, neg_rate]
  curve_seeds: 0
  figures:
    metrics: null
    scales:
      _target_: pairlab.papers.divergence.figures.ablation

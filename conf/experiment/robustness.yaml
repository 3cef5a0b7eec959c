# @package _global_
# Does a verdict survive another learning rate, or a longer run? A `repeat` names an experiment and
# one cell of its grid, so it has that experiment's settings and tuning. The `repeat` blocks in
# conf/claims narrow each claim to these cells.
name: robustness
hydra:
  sweeper:
    params:
      seed: range(3)
      +repeat: >-
        'fashion_pairs data=fashion_hard head=structured',
        'fashion_pairs data=fashion_hard head=siamese',
        'synthetic_grid data.classes=5 data.uncertain=0.8 head=structured',
        'synthetic_grid data.classes=3 data.uncertain=0.8 head=siamese',
        'synthetic_grid data.classes=3 data.uncertain=0.0 head=siamese',
        'synthetic_rate loss=pair_hinge head=structured data.train=100',
        'synthetic_rate loss=pair_hinge head=structured data.train=3200',
        'role_ablation data=hyperlex_random head=bregman task.alpha=1.0 datamodule.scale=unit',
        'role_ablation data=hyperlex_random head=shared_bregman task.alpha=1.0 datamodule.scale=unit',
        'role_ablation data=hyperlex_random head=role_bregman task.alpha=1.0 datamodule.scale=unit',
        'role_ablation data=hyperlex_random head=bilinear task.alpha=1.0 datamodule.scale=unit',
        'direction_weight data=hyperlex_random task.alpha=0.0',
        'direction_weight data=hyperlex_random task.alpha=3.0',
        'mfeat data=mfeat_fou_kar method=auc',
        'mfeat data=mfeat_fou_kar method=pauc',
        'mfeat data=mfeat_fou_kar method=cluster_cca',
        'solver_stability +study=ratio_1 method=auc',
        'solver_stability +study=ratio_1000 method=auc',
        'solver_stability +study=ratio_1000 method=hinge',
        'margin data=fashion_binary head=leaky_net method=loss_based',
        'margin data=fashion_binary head=leaky_net method=constant'
      +variant: chosen,slower,faster,longer
smoke: [seed=0, +variant=longer, "+repeat='synthetic_grid head=siamese data.test=100 data.val=100'", trainer.max_steps=2, tune=null]
report:
  title: The deciding runs, at other learning rates and a longer budget
  paper: robustness
  note: >-
    After tuning has chosen, `slower` divides the learning rate by 3, `faster` multiplies it by 3,
    and `longer` doubles the steps and the patience. In `margin` the rate is a weak test: it sets
    only the first step of `loss_based`, and the steps among which `constant` takes a stable one.
  split: experiment
  rows: [repeat, variant]
  metrics: [balanced_acc, bayes_agreement, excess_risk, d_acc, r_acc, trace_acc, neg_rate, auc, rank1, vr_at_1e-3, margin, robustness, budget_ended]
  curve_seeds: 0
  tables:
    - _target_: pairlab.report.robustness.verdicts
  figures:
    metrics: null
    seeds:
      _target_: pairlab.report.robustness.seeds
      metrics:
        fashion_pairs: balanced_acc
        synthetic_grid: bayes_agreement
        synthetic_rate: excess_risk
        role_ablation: d_acc
        direction_weight: d_acc
        mfeat: auc
        solver_stability: auc
        margin: margin

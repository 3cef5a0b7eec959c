# @package _global_
defaults:
  - /recipe/matching
  - _self_
  - override /data: abt_buy
name: precision
hydra:
  sweeper:
    params:
      data: abt_buy,amazon_google,dblp_acm,febrl4
      pipeline.known: 20,100,all
      seed: range(5)
pipeline:
  _target_: pairlab.experiments.linking.precision
  known: 20
  asked: 0.9
exclude:
  - {pipeline.known: [all], seed: [2, 3, 4]}
smoke: [seed=0, data=abt_buy, pipeline.known=20, encoder=hashing]
report:
  title: The precision that is asked for, reported and found
  paper: best
  note: >-
    `fit` gets known matches alone, which each seed draws from the true ones. `precision` and
    `recall` are those of `match --precision 0.9` over the whole tables, against every true match.
    `reported_precision` and `reported_least` are the estimate and the lower bound that `match`
    states. A run that accepts nothing has a recall of 0 and no precision. The `default_` columns are
    without `--precision`. The bound's allowance for look-alikes was chosen on these sets.
  metrics:
    - asked
    - reported_least
    - reported_precision
    - precision
    - recall
    - default_reported_least
    - default_reported_precision
    - default_precision
    - default_recall
  figures:
    metrics:
      metrics: [precision, recall]
      by: known
      highlight: null

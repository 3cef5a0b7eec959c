# @package _global_
defaults:
  - /recipe/matching
  - _self_
  - override /data: abt_buy
name: reviewing
hydra:
  sweeper:
    params:
      seed: range(5)
      data: amazon_google,abt_buy,dblp_acm
      pipeline.method: review,random
pipeline:
  _target_: pairlab.experiments.reviewing.run
  method: review
  count: 50 # answers in a round
  rounds: 4
smoke: [seed=0, data=abt_buy, pipeline.method=review, encoder=hashing, pipeline.rounds=1]
report:
  title: Reviewing, from no known pairs
  paper: best
  note: >-
    The true matches stand in for the reviewer, who therefore never errs. Each round has 50 answers.
    `review` chooses them as `pairlab review` does, and `random` draws them from the shortlist. F1
    is over the whole tables, the answered pairs included. The way of choosing was developed on
    Amazon-Google and Abt-Buy.
  metrics: [f1_after_0, f1_after_50, f1_after_100, f1_after_200]
  curve_seeds: 5
  figures:
    metrics:
      metrics: [f1_after_0, f1_after_50]
      by: method
      highlight: review
    answers:
      _target_: pairlab.report.reviewing.f1_by_answers

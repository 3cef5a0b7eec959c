# @package _global_
# Splink is in the `bench` extra. Without it, add pipeline.method=judge,tfidf.
defaults:
  - _self_
  - override /data: abt_buy
  - override /encoder: hashing # with no known pair, no method reads the vectors
name: linking
hydra:
  sweeper:
    params:
      data: abt_buy,amazon_google,dblp_acm,febrl4
      pipeline.overlap: all,half,none
      pipeline.method: judge,tfidf,splink
      seed: range(3)
pipeline:
  _target_: pairlab.experiments.linking.link
  method: judge
  overlap: all
exclude:
  - {data: [abt_buy, amazon_google, dblp_acm], pipeline.method: [splink]}
  - {pipeline.overlap: [none], pipeline.method: [splink]}
  - {pipeline.method: [tfidf, splink], seed: [1, 2]}
smoke: [seed=0, data=abt_buy, pipeline.overlap=half, "pipeline.method=judge,tfidf"]
report:
  title: Linking two tables with no known pairs
  paper: best
  note: >-
    Over the whole tables, against every true match. `judge` is `fit A B` and `match` with their
    defaults: one recipe, which was developed on these sets. `tfidf` takes the pairs that are each
    other's closest by character 3-grams, and so cannot say "none". `splink` has comparisons and
    blocking rules written for the set, and accepts from a probability of 0.5. With the overlap
    `half`, records are taken out until about half of those that had a match have none; with `none`,
    all have none. The seed draws them. `accepted` is the share of sources with an accepted match,
    and `reported_precision` is `fit`'s estimate.
  metrics: [f1, precision, recall, reported_precision, accepted]
  figures:
    metrics:
      metrics: [f1, accepted]
      by: method
      hue: overlap
      highlight: null

# @package _global_
# Splink is in the `bench` extra. Without it, add pipeline.method=judge,tfidf.
defaults:
  - _self_
  - override /data: restaurants
  - override /encoder: hashing # no method reads vectors
name: dedupe
hydra:
  sweeper:
    params:
      data: febrl3,fake_1000,historical,cora_duplicates,restaurants
      pipeline.rows: all,distinct
      pipeline.method: judge,tfidf,splink,splink_90
      seed: range(2)
pipeline:
  _target_: pairlab.experiments.linking.dedupe
  method: judge
  rows: all
exclude:
  - {data: [cora_duplicates, restaurants], pipeline.method: [splink, splink_90]}
  - {pipeline.rows: [distinct], pipeline.method: [splink, splink_90]}
  - {pipeline.method: [tfidf, splink, splink_90], seed: [1]}
smoke: [seed=0, data=restaurants, pipeline.rows=all, "pipeline.method=judge,tfidf"]
report:
  title: Duplicates in one table, with no known pairs
  paper: best
  note: >-
    Over all pairs of rows. `judge` is `dedupe` with its defaults: one recipe, which was developed on
    these sets. Its seed only samples a large table's training pairs. `tfidf` joins the rows that are
    each other's closest by character 3-grams, from a cosine of 0.5, so its groups are pairs.
    `splink` and `splink_90` are the connected components of Splink's pairs from a probability of 0.5
    and 0.9, with comparisons and blocking rules written for the set. The rows `distinct` are one of
    each true group, so that none has a duplicate. `accepted` is the share of rows in a group.
  metrics: [f1, precision, recall, accepted]
  figures:
    metrics:
      metrics: [f1, accepted]
      by: method
      hue: rows
      highlight: null

# @package _global_
# What the placing experiments share: the judge beside its baselines, on terms that no method has seen.
pipeline:
  place: true
exclude:
  - {method: [signals, placing_cosine], seed: [1, 2, 3, 4]} # they draw no random numbers
report:
  paper: best
  metrics: [hits_at_1, mrr, wu_palmer, hits_if_named, hits_if_unnamed]
  note: >-
    Each test term is a leaf, to be placed among the training terms; any true parent counts, and a
    further ancestor does not. All methods read names and definitions through MiniLM, and `mrr`
    counts each method's 64 best candidates. `hits_if_named` is the accuracy on the terms whose
    definition names a parent, and `hits_if_unnamed` on the others.
  curve_seeds: 5
  published: []
  tables:
    - _target_: pairlab.report.placing.beside_published
      published: ${report.published}
    - _target_: pairlab.report.placing.confidence
    - _target_: pairlab.report.placing.ablation
  figures:
    metrics:
      metrics: [hits_at_1, mrr, wu_palmer]
      by: method
      highlight: judge
    reliability:
      _target_: pairlab.report.placing.reliability

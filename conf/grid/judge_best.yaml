# @package _global_
# The tables of `method=judge_best` on a taxonomy.
report:
  metrics: [hits_at_1, mrr, wu_palmer, hits_if_named, hits_if_unnamed, is_tuned, val_hits_frozen, val_hits_tuned, hits_frozen, hits_tuned]
  note: >-
    Each run fits two judges: one reads the frozen encoder and, unlike `place`, no head; the other
    also reads encoders that were tuned out of fold. It keeps the one with the better accuracy on
    training terms that it had not seen (`val_hits_`); `is_tuned` is the share of runs that kept the
    second. `hits_frozen` and `hits_tuned` are the test accuracies of both. `hits_if_named` is the
    accuracy on the terms whose definition names a parent, and `hits_if_unnamed` on the others.
  curve_seeds: 0
  tables:
    - _target_: pairlab.report.placing.beside_published
      published: ${report.published}
    - _target_: pairlab.report.placing.confidence
  figures:
    metrics:
      metrics: [hits_at_1, mrr, wu_palmer]
      highlight: judge_best
    reliability: null

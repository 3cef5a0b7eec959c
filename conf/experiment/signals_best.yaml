# @package _global_
defaults:
  - override /method: signals
  - override /encoder: name_and_text
name: signals_best
hydra:
  sweeper:
    params:
      data: go_defined,cora_ml,citeseer
smoke: [data=citeseer, data.dim=8]
report:
  title: The best recipe's rival without neural training
  paper: best
  note: >-
    `method=signals` on the test pairs of `go_best` and `citation_best`. Its weights are chosen on
    validation data, and it draws no random numbers. `go_defined` is `go_unseen` with definitions.
  split: null
  metrics: [mrr, hits_at_10, d_acc]
  figures:
    metrics: {metrics: [mrr, hits_at_10, d_acc], by: data, panel: method, highlight: null}

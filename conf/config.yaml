# A later entry overrides an earlier one, and `+experiment=` comes last of all.
defaults:
  - _self_
  - trainer: cpu
  - logger: csv
  - encoder: minilm
  - optimizer: adam
  - loss: ranking
  - task: directed
  - head: role_bregman
  - data: taxonomy
  - method: null
  - check: null
  - override hydra/hydra_logging: none
  - override hydra/job_logging: none

name: run # the folder below out_dir
out_dir: outputs
dry_run: false # print the runs, those already done and the time needed, and train nothing
beside: null # the folder of a table, such as results/hyperlex, whose rows the sweep's own join
seed: 0
threads: 1 # fixed, so that every launcher gives the same numbers; null uses all cores
checkpoint_seconds: 60
check: null
pipeline: null # a method that is more than one training run: called with (settings, data)
finetune: null # trains the encoder too; see conf/encoder/minilm_tuned.yaml
save_models: false # keep each run in <out_dir>/models

# Candidates, laid out like the config itself: {optimizer: {lr: [1e-3, 1e-2]}}.
tune: {}
tuning:
  trial_share: null # all candidates first train for this share of the steps ...
  finalists: 2 # ... and only so many of the best go on from there
  perfect: null # a validation score that cannot be beaten, and so ends a run and the search
  shared: {} # settings that candidates take so that all seeds share one choice: {data: {seed: 0}}
  optional: [] # keys under `tune` that only some of the grid's heads have
  # Tune and select again on these validation metrics, and take the listed test metrics and
  # curves from that run: {d_acc: [d_acc]}.
  select: {}
  rate_factor: 1.0 # multiplies the learning rate after tuning has chosen ...
  step_factor: 1.0 # ... and the steps and the patience
# An axis of the grid whose values are named groups of overrides, as {axis: {name: overrides}}.
# `+variant=slower` then stands for the overrides of that name. An experiment may add axes.
variants:
  variant:
    chosen: ""
    slower: tuning.rate_factor=0.3333333333
    faster: tuning.rate_factor=3.0
    longer: tuning.step_factor=2.0
# Parts of the grid to leave out: [{data: [snli], seed: [5, 6]}].
exclude: []
# The overrides that shrink an experiment to seconds, for the tests.
smoke: []

report:
  title: ${name}
  paper: null
  note: null
  split: data
  metrics: [r_acc, d_acc, mrr, hits_at_10, spearman, labelled_auc, neg_rate]
  curve_seeds: 1
  tables: []
  figures:
    metrics:
      _target_: pairlab.report.figures.bars
      metrics: [r_acc, d_acc, mrr]
      highlight: role_bregman

hydra:
  output_subdir: null

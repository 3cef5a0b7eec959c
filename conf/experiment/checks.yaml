# @package _global_
name: checks
hydra:
  sweeper:
    params:
      seed: range(10)
      check: glob(*)
smoke: [seed=0]
report:
  title: Numerical checks of the papers' identities
  split: null
  metrics: [error_max]
  figures:
    metrics: null
    errors:
      _target_: pairlab.report.figures.errors

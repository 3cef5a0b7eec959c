# @package _global_
task:
  _target_: pairlab.tasks.directed.DirectedTask
  alpha: 1.0
  direction_margin: 1.0
  ranking: 1.0
  decay: false
  dropout: 0.0
  monitor: mean_acc
  patience: 4
  plateau: false # lower the learning rate whenever half the patience is used
  queries: 1000
  val_queries: 500
  val_candidates: 500

datamodule:
  _target_: pairlab.tasks.directed.batches.DirectedData
  scale: standard
  batch_size: 128
  negatives: 1
  in_batch: false
  hard: false
  graded: 0
  pretrain_steps: 0
  late_share: 1.0
  round_steps: 25

# @package _global_
# Small batches of related pairs, which an encoder can afford on a CPU.
trainer: {max_steps: 120}
datamodule: {batch_size: 48, negatives: 0, hard: false, round_steps: 120, unrelated: true}
optimizer: {lr: 0.0005}
task:
  _target_: pairlab.tasks.directed.task.TopPickTask
  monitor: mrr_and_d_acc # as in `fit`; on SICK, `mrr` alone often keeps the untrained start
tuning:
  shared: {trainer: {max_steps: 60}} # candidates get a short run

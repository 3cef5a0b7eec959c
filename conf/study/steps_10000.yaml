# @package _global_
trainer:
  max_steps: 100 # times task.steps_per_batch

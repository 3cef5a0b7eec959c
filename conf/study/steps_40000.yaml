# @package _global_
trainer:
  max_steps: 400 # times task.steps_per_batch

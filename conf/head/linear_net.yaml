# @package _global_
head:
  _target_: pairlab.homogeneous.Linear
trainer:
  max_steps: 120 # Its steps are cheap, and it is held to an exact optimum.

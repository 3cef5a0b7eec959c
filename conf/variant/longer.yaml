# @package _global_
tuning: {step_factor: 2.0}

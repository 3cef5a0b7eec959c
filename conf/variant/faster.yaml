# @package _global_
tuning: {rate_factor: 3.0}

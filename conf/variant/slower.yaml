# @package _global_
tuning: {rate_factor: 0.3333333333}

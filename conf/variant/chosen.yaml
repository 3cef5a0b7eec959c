# @package _global_
# The run as tuning chose it.

_target_: pairlab.metrics.margins.Risk
name: exponential

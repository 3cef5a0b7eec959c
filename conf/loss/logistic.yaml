_target_: pairlab.metrics.margins.Risk
name: logistic

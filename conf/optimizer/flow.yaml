_target_: pairlab.optim.descent.GradientFlow
_partial_: true
lr: 1.0

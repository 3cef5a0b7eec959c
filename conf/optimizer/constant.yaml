_target_: pairlab.optim.descent.ConstantStep
_partial_: true
lr: 1.0 # the margin task halves it until it is stable

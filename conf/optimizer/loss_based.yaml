_target_: pairlab.optim.descent.LossBasedStep
_partial_: true
lr: 0.1

_target_: pairlab.optim.proximal.LogDetProximal
_partial_: true
lr: 10.0
mu: 0.0001
decay: 0.02

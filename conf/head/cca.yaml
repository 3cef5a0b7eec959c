_target_: pairlab.heads.subspace.CCA
width: 32
power: 1.0
ridge: 0.1

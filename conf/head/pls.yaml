_target_: pairlab.heads.subspace.PLS
width: 32
power: 0.0

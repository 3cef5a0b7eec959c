_target_: pairlab.heads.Euclidean

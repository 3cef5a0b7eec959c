_target_: pairlab.heads.Mahalanobis
width: 128

_target_: pairlab.heads.Mahalanobis
width: 128
expand: 0

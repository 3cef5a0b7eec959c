_target_: pairlab.heads.RoleEuclidean
width: 128
expand: 0
equal_start: false

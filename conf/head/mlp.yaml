_target_: pairlab.heads.MLP
width: 128
expand: 0
equal_start: false

_target_: pairlab.heads.MLP
width: 128
expand: 0

_target_: pairlab.heads.Bilinear
width: 128
expand: 0
equal_start: false

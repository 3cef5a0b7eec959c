_target_: pairlab.heads.Bilinear
width: 128

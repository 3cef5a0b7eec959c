_target_: pairlab.heads.Poincare
width: 128
expand: 0

_target_: pairlab.heads.MRN
width: 128
expand: 0

_target_: pairlab.heads.Generality
width: 128

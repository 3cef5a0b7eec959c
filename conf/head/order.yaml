_target_: pairlab.heads.Order
width: 128

_target_: pairlab.heads.TargetOnly
width: 128

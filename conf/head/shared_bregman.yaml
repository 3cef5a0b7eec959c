_target_: pairlab.heads.SharedBregman
width: 128
hidden: 128
quadratic: 0.1

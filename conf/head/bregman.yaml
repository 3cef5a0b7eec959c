_target_: pairlab.heads.Bregman
hidden: 128
quadratic: 0.1

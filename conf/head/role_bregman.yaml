_target_: pairlab.heads.RoleBregman
width: 128
hidden: 128
quadratic: 0.1
expand: 0
equal_start: false

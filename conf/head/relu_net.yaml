_target_: pairlab.homogeneous.MLP
depth: 2
width: 48
activation: relu

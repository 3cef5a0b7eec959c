_target_: pairlab.homogeneous.TwoTower
depth: 2
width: 16
activation: relu

_target_: pairlab.homogeneous.MLP
depth: 3
width: 16
activation: leaky_relu

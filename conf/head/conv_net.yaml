_target_: pairlab.homogeneous.CNN
depth: 2
width: 6
activation: leaky_relu

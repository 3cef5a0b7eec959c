_target_: pairlab.homogeneous.MLP
depth: 2
width: 16
activation: 2 # relu(·)², so the degree is 3

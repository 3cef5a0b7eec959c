_target_: pairlab.homogeneous.PooledCNN
filters: [32, 64]
width: 1024

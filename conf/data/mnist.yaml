_target_: pairlab.data.readers.mnist.read
train_size: 60000

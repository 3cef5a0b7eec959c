_target_: pairlab.data.readers.fashion.read
classes: [0, 6] # T-shirt/top, Shirt

_target_: pairlab.data.readers.fashion.read
classes: [7, 9] # Sneaker, Ankle boot

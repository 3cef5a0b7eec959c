_target_: pairlab.data.readers.binary.fashion_classes
classes: [7, 9] # Sneaker, Ankle boot

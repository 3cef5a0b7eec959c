_target_: pairlab.data.readers.binary.fashion_matches
classes: [0, 1, 7, 9] # T-shirt, Trouser, Sneaker, Ankle boot

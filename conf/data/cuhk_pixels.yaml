_target_: pairlab.data.readers.cuhk.read
features: pixels

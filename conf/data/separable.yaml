_target_: pairlab.data.readers.binary.separable
gap: 0.1
flipped: 0.0

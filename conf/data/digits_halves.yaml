_target_: pairlab.data.readers.digits_halves.read

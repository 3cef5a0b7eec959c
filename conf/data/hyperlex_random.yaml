_target_: pairlab.data.readers.hyperlex.read
split: random

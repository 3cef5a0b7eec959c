_target_: pairlab.data.readers.sick.read

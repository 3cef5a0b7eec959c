_target_: pairlab.data.readers.records.read_febrl4

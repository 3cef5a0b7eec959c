_target_: pairlab.data.readers.records.read_duplicates
name: cora

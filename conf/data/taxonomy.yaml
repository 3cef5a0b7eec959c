_target_: pairlab.data.readers.taxonomy.read
split: unseen

_target_: pairlab.data.readers.hyperlex.read
split: lexical

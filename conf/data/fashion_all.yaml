_target_: pairlab.data.readers.fashion.read
classes: null

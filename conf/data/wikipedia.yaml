_target_: pairlab.data.readers.wikipedia.read
official: false

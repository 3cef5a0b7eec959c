_target_: pairlab.data.readers.texeval.read
subject: food

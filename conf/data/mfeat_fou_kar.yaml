_target_: pairlab.data.readers.mfeat.read
x: fou
y: kar

_target_: pairlab.data.readers.mfeat.read
x: pix
y: mor

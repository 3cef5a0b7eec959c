_target_: pairlab.data.readers.mfeat.read
x: fac
y: zer

_target_: pairlab.data.readers.fs2k.read
features: hog

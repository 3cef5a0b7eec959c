_target_: pairlab.data.readers.hepth.read
since: 2003 # the first year whose papers are queries
dim: 128 # of the fixed features; null lets the encoder read titles and abstracts

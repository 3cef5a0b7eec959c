_target_: pairlab.data.readers.citation_small.read
graph: citeseer
dim: 128
hops: 0

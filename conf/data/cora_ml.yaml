_target_: pairlab.data.readers.citation_small.read
graph: cora_ml
dim: 128
hops: 0

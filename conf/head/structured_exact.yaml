_target_: pairlab.heads.structured.StructuredExact
backbone: mlp # or cnn, for square grey images
hidden: 64
shared: false # one trunk instead of a sub-network for each class
a: 0.1

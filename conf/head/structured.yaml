_target_: pairlab.heads.structured.Structured
backbone: mlp # or cnn, for square grey images
hidden: 64
shared: false # one trunk instead of a sub-network for each class
gain: 2.45 # of the first weights; from a smaller start, rare classes are never found
a: 0.3
depth: 6

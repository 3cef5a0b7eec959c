_target_: pairlab.heads.siamese.Siamese
backbone: mlp # or cnn, for square grey images
hidden: 64
shared: false # one trunk instead of a sub-network for each class
gain: 1.0 # of the first weights; from a larger start, every pair ends up dissimilar
a: 0.3
width: 8 # coordinates of the embedding for each class

_target_: pairlab.encoders.HashingEncoder
dim: 384

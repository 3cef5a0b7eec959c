_target_: pairlab.losses.similarity.pair_logistic
_partial_: true
balanced: false

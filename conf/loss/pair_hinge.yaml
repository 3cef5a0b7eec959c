_target_: pairlab.losses.similarity.pair_hinge
_partial_: true
balanced: false

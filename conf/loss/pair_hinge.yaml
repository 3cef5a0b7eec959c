_target_: pairlab.losses.pair_hinge.pair_hinge
_partial_: true
margin: 1.0
balanced: false

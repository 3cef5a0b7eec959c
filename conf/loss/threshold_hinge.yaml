_target_: pairlab.losses.threshold_hinge.threshold_hinge
_partial_: true
margin: 1.0
balanced: false

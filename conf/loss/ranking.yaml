_target_: pairlab.losses.ranking_loss
_partial_: true
margin: 1.0

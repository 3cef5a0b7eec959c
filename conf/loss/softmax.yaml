_target_: pairlab.losses.softmax_loss
_partial_: true
temperature: 1.0

_target_: pairlab.losses.auc.auc_hinge
_partial_: true
margin: 1.0
fpr_range: [0.0, 1.0]

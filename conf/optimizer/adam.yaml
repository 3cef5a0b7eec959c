_target_: torch.optim.AdamW
_partial_: true
lr: 0.001
weight_decay: 0.0
fused: true

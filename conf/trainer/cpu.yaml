_target_: pytorch_lightning.Trainer
accelerator: cpu
devices: 1
precision: 32-true
max_steps: 300

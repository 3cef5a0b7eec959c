# Items are encoded in bfloat16. Scores, losses and metrics stay in float32 or better.
defaults: [cpu, _self_]
accelerator: gpu
precision: bf16-mixed

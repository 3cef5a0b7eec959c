# @package _global_
# The judge with an encoder that is fine-tuned out of fold.
defaults: [judge, _self_]
pipeline:
  _recursive_: false # `tuned` holds settings, which each fold builds for itself
  tuned:
    steps: {passes: 3, least: 40, most: 150}
    finetune: {_target_: pairlab.encoders.trainable.Finetune, lr: 0.0003, layers: 3, tokens: 32, dropout: true}
    head: {_target_: pairlab.heads.Cosine}
    loss: {_target_: pairlab.losses.softmax_loss, _partial_: true, temperature: 0.05}
    optimizer: {_target_: torch.optim.AdamW, _partial_: true, lr: 0.001, weight_decay: 0.01, fused: true}
    task: {_target_: pairlab.tasks.directed.DirectedTask, alpha: 0.0, decay: true}
    datamodule:
      _target_: pairlab.tasks.directed.batches.DirectedData
      scale: none
      batch_size: 64
      in_batch: true
      negatives: 16
      hard: true

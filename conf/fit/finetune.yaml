# What `--finetune` changes in a head's settings, for each task. See docs/encoders.md.
finetune:
  _target_: pairlab.encoders.trainable.Finetune
  lr: 0.0002
  layers: 3
  tokens: 48
  dropout: false
# Passes over the training data, within bounds. The last weights are set against the frozen model,
# so validation has no weights to select, and is kept short: it would encode every item again.
steps: {passes: 7, least: 40, most: 2000, rounds: 1}
directed:
  datamodule: {batch_size: 48, negatives: 0, hard: false}
  optimizer: {lr: 0.0005}
  task: {monitor: null, val_queries: 20, val_candidates: 20}
similarity:
  datamodule: {batch_size: 64}
  optimizer: {lr: 0.001}
  task: {monitor: null, val_items: 50}
crossmodal:
  datamodule: {batch_size: 48}
  task: {monitor: null}
# Its usual heads have solvers of their own, which cannot train an encoder. So this one trains it,
# and the usual head is then fitted to the tuned vectors.
stand_in:
  crossmodal: {head: role_euclidean, head.expand: 64, optimizer: adam, datamodule.pad: true}
heads:
  cosine: {datamodule: {scale: unit}, loss: {temperature: 0.05}}

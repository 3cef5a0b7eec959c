# See directed.yaml.
default: [structured_exact, siamese, mahalanobis]
all:
  task: similarity
  loss: pair_logistic
  optimizer: adam
  task.monitor: auc
  task.patience: 5
  loss.balanced: true
  optimizer.lr: 0.003
  datamodule._target_: pairlab.tasks.similarity.batches.MatedData
heads: {structured_exact: {}, structured: {}, siamese: {}, mahalanobis: {}}
controls: {euclidean: {}}
outside: [{}]
variants: [{datamodule.scale: standard}, {datamodule.scale: unit}]
max_fpr:
  task._target_: pairlab.tasks.similarity.partial_auc.PartialAucTask
  task.monitor: pauc
  task.max_fpr: ${max_fpr}
steps: {passes: 10, least: 300, most: 3000, rounds: 15}

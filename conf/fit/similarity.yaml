# See directed.yaml.
default: [structured_exact, siamese, mahalanobis]
heads:
  structured_exact: [head=structured_exact]
  structured: [head=structured]
  siamese: [head=siamese]
  mahalanobis: [head=mahalanobis]
controls:
  euclidean: [head=euclidean]
outside: [[]]
overrides:
  - task=similarity
  - task.monitor=auc
  - task.patience=5
  - loss=pair_logistic
  - loss.balanced=true
  - optimizer.lr=0.003
  - datamodule._target_=pairlab.tasks.similarity.batches.MatedData
variants: [[datamodule.scale=standard], [datamodule.scale=unit]]
max_fpr:
  - task._target_=pairlab.tasks.similarity.partial_auc.PartialAucTask
  - task.monitor=pauc
  - +task.max_fpr={max_fpr}
steps: {passes: 10, least: 300, most: 3000, rounds: 15}

# The defaults of `pairlab fit` and `pairlab compare`. This folder is not a Hydra group.
default: [role_bregman] # `fit` keeps the one that is best on validation data
# A head lists its own overrides. With none, it takes method=best_<head> if there is such a file,
# and else +recipe=best.
heads:
  role_bregman:
  role_euclidean:
  shared_bregman:
  bregman:
  bilinear:
  mlp:
  order:
  mrn:
  mahalanobis:
  poincare:
  euclidean:
  cosine:
controls:
  target_only:
  generality:
overrides:
  - task._target_=pairlab.tasks.directed.both.RankAndDirectionTask
  - task.monitor=mrr_and_d_acc
  - task.patience=3
  - task.val_queries=1000
  - task.val_candidates=2000
variants: [[]] # each head is trained once with each, and the best on validation data is kept
max_fpr: [] # added by --max-fpr, which also sets loss=auc
# Passes over the training data, within bounds. Validation follows each round.
steps: {passes: 2.5, least: 80, most: 3000, rounds: 8}

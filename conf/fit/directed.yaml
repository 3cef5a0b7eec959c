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
# A head of the user's own is trained in each of these ways, since the scale of its scores is unknown.
outside:
  - [+recipe=best, loss.temperature=0.1]
  - [+recipe=best, loss.temperature=1.0]
  - [+recipe=best, loss.temperature=5.0]
overrides:
  - task._target_=pairlab.tasks.directed.task.RankAndDirectionTask
  - task.monitor=mrr_and_d_acc
  - task.patience=3
  - +task.distinct=true
  - task.val_queries=1000
  - task.val_candidates=2000
variants: [[]] # each head is trained once with each, and the best on validation data is kept
max_fpr: [] # added by --max-fpr, which also sets loss=auc
# Passes over the training data, within bounds. Validation follows each round.
steps: {passes: 2.5, least: 80, most: 3000, rounds: 8}

# The defaults of `pairlab fit` and `pairlab compare`. This folder is not a Hydra group.
# In each set of changes, `loss: softmax` takes the file conf/loss/softmax.yaml, and
# `loss.temperature: 5.0` sets one key. They apply in this order: all, the head's, a variant, max_fpr.
default: [role_bregman] # `fit` keeps the one that is best on validation data
all:
  task: directed
  loss: softmax
  optimizer: adam
  recipe: best
  task.monitor: mrr_and_d_acc
  task.patience: 3
  task.val_queries: 1000
# The temperatures give every head's scores the same spread at the start.
heads:
  role_bregman: {head.width: 256, head.expand: 1024, loss.temperature: 5.0}
  role_euclidean: {head.width: 256, head.expand: 1024, loss.temperature: 50.0}
  shared_bregman: {}
  bregman: {}
  bilinear: {head.width: 256, head.expand: 1024, loss.temperature: 25.0}
  mlp: {head.width: 256, head.expand: 1024, loss.temperature: 0.9}
  order: {}
  mrn: {head.width: 256, head.expand: 1024, loss.temperature: 1.4}
  mahalanobis: {head.width: 256, head.expand: 1024, loss.temperature: 50.0}
  poincare: {head.width: 256, head.expand: 1024, loss.temperature: 0.15}
  euclidean: {}
  cosine: {}
controls:
  target_only: {}
  generality: {}
# A head of the user's own is trained in each of these ways, since the scale of its scores is unknown.
outside: [{loss.temperature: 0.1}, {loss.temperature: 1.0}, {loss.temperature: 5.0}]
variants: [{}] # each head is trained once with each, and the best on validation data is kept
max_fpr: {} # with --max-fpr, which also takes the loss `auc`
# Passes over the training data, within bounds. Validation follows each round.
steps: {passes: 2.5, least: 80, most: 3000, rounds: 8}

# What a paper would call each thing. A name that is not here is printed as it is.
columns:
  # Settings
  data: Data set
  head: Head
  method: Method
  seed: Seed
  check: Check
  encoder: Encoder
  loss: Loss
  split: Split
  recipe: Recipe
  study: Study
  ablation: Ablation
  repeat: Run
  variant: Variant
  changed: Changed
  alpha: α
  scale: Input scale
  lr: Learning rate
  classes: Classes m
  uncertain: λ
  spread: Spread
  train: Items n
  max_steps: Steps
  steps: Steps
  batch: Batch
  step_size: Step size
  degree: Degree L
  # Directed pairs and placing
  mrr: MRR
  hits_at_1: Hits@1
  hits_at_3: Hits@3
  hits_at_10: Hits@10
  r_acc: Rank. acc.
  d_acc: Dir. acc.
  spearman: Spearman
  labelled_auc: AUC
  trace_acc: Trace acc.
  neg_rate: Negative rate
  best_step: Step selected
  leak_share: Leak share
  mrr_without_leaks: MRR, no leaks
  d_acc_without_leaks: Dir. acc., no leaks
  spearman_without_leaks: Spearman, no leaks
  d_acc_at_best_mrr: Dir. acc. at best MRR
  mrr_at_best_d_acc: MRR at best dir. acc.
  wu_palmer: Wu–Palmer
  hits_if_named: Hits@1, named
  hits_if_unnamed: Hits@1, unnamed
  hits_by_name_alone: Hits@1, name alone
  hits_frozen: Hits@1, frozen
  hits_tuned: Hits@1, tuned
  val_hits_frozen: Val., frozen
  val_hits_tuned: Val., tuned
  is_tuned: Share tuned
  shortlist_recall: Shortlist recall
  confident_share: Confident share
  confident_precision: Confident precision
  accepted_share: Accepted share
  accepted_precision: Accepted precision
  # Similarity
  accuracy: Accuracy
  balanced_acc: Bal. acc.
  balanced_acc_se: Standard error
  tuned_balanced_acc: Bal. acc., tuned
  bayes_agreement: Agreement
  plain_agreement: Plain agreement
  constant_agreement: Constant agreement
  constant_accuracy: Constant accuracy
  bayes_accuracy: Bayes accuracy
  excess_risk: Excess risk
  eta_error: Error of η
  # Cross-modal
  auc: AUC
  pauc: pAUC
  rank1: Rank-1
  vr_at_1e-3: VR@0.1%
  vr_at_1e-2: VR@1%
  map: mAP
  map_xy: mAP x→y
  map_yx: mAP y→x
  min_eigenvalue: Least eigenvalue
  cpu_seconds: CPU seconds
  # Margins
  margin: Margin
  smoothed_margin: Smoothed margin
  layer_margin: Layer margin
  log_loss: Log loss
  log_time: Log time
  svm_ratio: SVM ratio
  kkt_residual: KKT residual
  path_residual: Path residual
  norm_exponent: Norm exponent
  loss_exponent: Loss exponent
  robustness: Robustness, test
  train_robustness: Robustness, train
  test_acc: Test acc.
  tried_epochs: Epochs tried
  fit_step: Step of fit
  largest_fall: Largest fall
  # Matching
  f1: F1
  precision: Precision
  recall: Recall
  f1_without_head: F1, no head
  table_f1: Table F1
  table_precision: Table precision
  table_recall: Table recall
  reported_precision: Reported precision
  reported_least: Reported bound
  # Other tables
  metric: Metric
  ours: Ours
  new: New
  committed: Committed
  seeds: Seeds
  runs: Runs
  error_max: Worst error

values:
  # Data sets
  hyperlex_random: HyperLex (random)
  hyperlex_lexical: HyperLex (lexical)
  sick: SICK
  snli: SNLI
  go_edges: GO (edges)
  go_unseen: GO (unseen)
  wordnet_edges: WordNet (edges)
  wordnet_unseen: WordNet (unseen)
  cora_ml: Cora-ML
  citeseer: CiteSeer
  hepth: hep-th
  citation2: OGBL-Citation2
  mesh: MeSH
  texeval_environment: TExEval Environment
  texeval_food: TExEval Food
  texeval_science: TExEval Science
  fs2k: FS2K
  cuhk_pixels: CUHK (pixels)
  cuhk_hog: CUHK (HOG)
  cuhk_resnet: CUHK (ResNet)
  wikipedia: Wikipedia
  mfeat_fou_kar: Mfeat (fou, kar)
  mfeat_fac_zer: Mfeat (fac, zer)
  mfeat_pix_mor: Mfeat (pix, mor)
  fashion_medium: Fashion (medium)
  fashion_hard: Fashion (hard)
  fashion_all: Fashion (all)
  fashion_binary: Fashion (two classes)
  fashion_matches: Fashion (pairs)
  mnist: MNIST
  mnist_subset: MNIST (subset)
  separable: Separable
  synthetic: Synthetic
  synthetic_wave: Synthetic (wave)
  abt_buy: Abt-Buy
  amazon_google: Amazon-Google
  dblp_acm: DBLP-ACM
  # Heads
  euclidean: Euclidean
  cosine: Cosine
  mahalanobis: Mahalanobis
  mlp: MLP
  mrn: MRN
  bilinear: Bilinear
  order: Order embedding
  poincare: Poincaré
  bregman: Bregman
  bregman_wide: Bregman (wide)
  shared_bregman: Shared Bregman
  role_bregman: Role-aware Bregman
  role_euclidean: Role-aware Euclidean
  generality: Generality
  target_only: Target only
  signals: Signals
  structured: Structured
  structured_exact: Structured (exact)
  siamese: Siamese
  joint_metric: Joint metric
  linear_net: Linear
  relu_net: ReLU
  leaky_net: Leaky ReLU
  smooth_net: Smooth
  conv_net: CNN
  mnist_net: MNIST CNN
  two_tower: Two towers
  # Methods
  best_role_bregman: Role-aware Bregman
  best_role_euclidean: Role-aware Euclidean
  best_bilinear: Bilinear
  best_generality: Generality
  best_mahalanobis: Mahalanobis
  best_mlp: MLP
  best_mrn: MRN
  best_poincare: Poincaré
  best_target_only: Target only
  tuned_role_bregman: Role-aware Bregman, tuned encoder
  plain_bregman: Bregman
  plain_cosine: Cosine
  untrained_cosine: Cosine (untrained)
  auc: AUC loss
  pauc: pAUC loss
  hinge: Hinge
  balanced_hinge: Balanced hinge
  cca: CCA
  cluster_cca: Cluster CCA
  pls: PLS
  pca: PCA
  untrained: Untrained
  flow: Gradient flow
  flow_logistic: Gradient flow, logistic
  constant: Constant step
  loss_based: Loss-based step
  sgd_constant: SGD, constant step
  sgd_tuned: SGD, tuned constant step
  sgd_loss_based: SGD, loss-based step
  judge: Judge
  judge_best: Judge, tuned encoder
  placing_head: Head alone
  placing_cosine: Cosine
  tfidf: TF-IDF cosine
  # Other settings
  minilm: MiniLM
  minilm_tuned: MiniLM, tuned
  pair_hinge: Hinge loss
  pair_logistic: Logistic loss
  matches_only: matches only

title: Cross-modal metric learning for AUC (Huo, Gao, Shi and Yin, 2018)
# We have none of the paper's numbers, so each tolerance is ours.
claims:
  C1:
    says: Optimising AUC beats earlier cross-modal methods, on faces and other data
    paper: no figure known to us
    judge:
      _target_: pairlab.papers.crossmodal.claims.beats_earlier_methods
      seeds: 3
      grid: &grid
        faces:
          data: [cuhk_pixels, cuhk_hog, cuhk_resnet]
          baselines: [cca, pls, pca, untrained]
        wikipedia:
          data: [wikipedia]
          baselines: [cca, pls, cluster_cca]
        mfeat:
          data: [mfeat_fou_kar, mfeat_fac_zer]
          baselines: [cca, pls, cluster_cca]
    repeat:
      grid: &cheap
        mfeat:
          data: [mfeat_fou_kar]
          baselines: [cluster_cca]
  C2:
    says: It copes with the imbalance between same-class and different-class pairs
    paper: no figure known to us
    judge:
      _target_: pairlab.papers.crossmodal.claims.copes_with_imbalance
      even: 1
      skewed: 1000
      tolerance: 0.02
      seeds: 3
    repeat: {}
  C3:
    says: Optimising partial AUC is competitive in Rank-1 and in verification rate at FPR 0.1%
    paper: no figure known to us
    judge:
      _target_: pairlab.papers.crossmodal.claims.partial_auc_competes
      grid: *grid
      tolerance: 0.02
      seeds: 3
    repeat: {grid: *cheap, trained: [auc]}
  C4:
    says: The algorithm is stable and efficient
    paper: no figure known to us
    judge:
      _target_: pairlab.papers.crossmodal.claims.solver_is_stable
      methods: [solver_step_1, solver_step_10, solver_step_100]
      studies: [batch_16, batch_64, batch_256]
      progress: 0.9
      sd: 0.02
      seeds: 3
    not_repeated: Its own runs span a factor of 100 in step size, and its budget is what it judges.
